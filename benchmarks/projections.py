"""The time that `mip-pca` takes to describe a volume and to search, and that previews take to draw."""

import tempfile
from pathlib import Path

import faiss
import numpy as np
from scipy import ndimage

from benchmarks.atlas import full_size_atlas
from benchmarks.timing import compare
from brainseek.arrays import Array
from brainseek.imaging.atlases import read_atlas
from brainseek.imaging.previews import draw_previews
from brainseek.imaging.scan import Scan
from brainseek.imaging.space import Space
from brainseek.methods.base import Matrix, Query
from brainseek.methods.mip_pca import MipPca
from brainseek.methods.mip_pca.description import layout_of
from brainseek.simulation import Screen, simulated_space

ROWS = 40_000
SEGMENT_ROWS = 4_000
FAISS_FEATURES = 1_536


def compare_projections(space: Space) -> None:
    voxels = Screen(space).fly(0, 0)
    boxes = ndimage.find_objects(space.labels)
    masks = [(box, space.labels[box] == label) for label, box in enumerate(boxes, 1) if box]

    def on_bounding_boxes(volume: Array) -> list[Array]:
        return [masked.max(axis) for masked in (volume[box] * mask for box, mask in masks) for axis in range(3)]

    layout = layout_of(space)
    for volume in voxels, voxels.astype(np.uint16) * 16:
        contenders = {
            "projections, in one pass": lambda volume=volume: layout.projector.project(volume),
            "NumPy on each region's box, masks prepared": lambda volume=volume: on_bounding_boxes(volume),
            "the whole description": lambda volume=volume: layout.describe(volume),
            "reading the volume once": volume.max,
            "four previews": lambda volume=volume: draw_previews(Scan(volume, space.grid, space)),
        }
        compare(f"{space.grid}, {volume.dtype}, {len(space.regions)} regions", contenders)


def compare_searches() -> None:
    space = simulated_space(5.0).with_rind()
    screen, method = Screen(space), MipPca(space)
    descriptions = [method.describe(Scan(screen.fly(line, 0), space.grid, space)) for line in range(400)]
    model = method.load(method.fit(descriptions, [None] * len(descriptions)))
    segments = [model.encode(descriptions * (SEGMENT_ROWS // len(descriptions))) for _ in range(ROWS // SEGMENT_ROWS)]
    matrix = Matrix(segments, [SEGMENT_ROWS] * len(segments))
    query = Query(np.ones(ROWS, bool), 50, [matrix[0]])

    def flat_index(features: int) -> faiss.Index:
        index = faiss.IndexFlatIP(features)
        index.add(np.random.default_rng(0).random((ROWS, features), np.float32))
        return index

    features = model.features(segments[0]).shape[1]
    same, wide = flat_index(features), flat_index(FAISS_FEATURES)
    contenders = {
        f"mip-pca, {features} features": lambda: model.rank(matrix, query),
        f"faiss IndexFlatIP, {same.d} features": lambda: same.search(np.ones((1, same.d), np.float32), 50),
        f"faiss IndexFlatIP, {wide.d} features": lambda: wide.search(np.ones((1, wide.d), np.float32), 50),
    }
    compare(f"The best 50 of {ROWS:,} simulated images", contenders)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        space, _ = read_atlas(*full_size_atlas(Path(scratch)).values(), space_name=None)
    compare_projections(space)
    compare_searches()
