"""An image as the thesis sees it: each region's three projections, shrunk and joined into one vector."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from brainseek.arrays import Array, Arrays
from brainseek.imaging.space import Space
from brainseek.methods.mip_pca.projection import Projector, View

PITCH_UM = (11.8, 6.56, 6.56)


class _Shrinker(NamedTuple):
    view: View
    rows: Array  # (shrunk rows, rows), which averages
    columns: Array  # (columns, shrunk columns), likewise

    def __call__(self, canvas: Array) -> Array:
        return self.rows @ self.view.of(canvas).astype(np.float32) @ self.columns


class Layout:
    """Which shrunk pixels a description holds, and in which order: by region, then front, top and side."""

    def __init__(self, space: Space) -> None:
        self.projector = Projector(space.labels, len(space.regions))
        self._steps = np.minimum(1, np.divide(space.grid.voxel_um, PITCH_UM))
        self._shrinkers = [
            _Shrinker(view, self._averaging(view, 0), self._averaging(view, 1).T) for view in self.projector.views
        ]
        outlines = self.projector.project(np.ones(space.grid.shape, np.uint8))
        coverage = [shrink(outlines) for shrink in self._shrinkers]
        self._covered = [shares > 0 for shares in coverage]
        self.coverage = self._join(coverage)  # the description of a volume of ones
        self.bounds = np.cumsum([0, *(covered.sum() for covered in self._covered)])[::3]

    def describe(self, voxels: Array) -> Arrays:
        """`depth` tells the volume's type, and `peak` is its brightest voxel in any region."""
        canvas = self.projector.project(voxels)
        return {
            "values": self._join([shrink(canvas) for shrink in self._shrinkers]),
            "depth": np.array("float" if voxels.dtype.kind == "f" else voxels.dtype.name),
            "peak": np.array(canvas.max(), np.float64),
        }

    def front_pictures(self, region: int, vectors: Array) -> Array:
        """The front view in each of a region's vectors, with NaN around the region."""
        covered = self._covered[3 * region]
        pictures = np.full((len(vectors), *covered.shape), np.nan, np.float32)
        pictures[:, covered] = vectors[:, : covered.sum()]
        return pictures

    def _join(self, pictures: list[Array]) -> Array:
        return np.concatenate([picture[covered] for picture, covered in zip(pictures, self._covered, strict=True)])

    def _averaging(self, view: View, direction: int) -> Array:
        """Shrunk pixels lie on one grid for all regions. Beyond the bounding box, their voxels count as 0."""
        step = self._steps[view.axes[direction]]
        voxels = view.corner[direction] + np.arange(view.shape[direction])
        owners = np.floor((voxels + 0.5) * step)
        pixels = np.unique(owners)[:, None]
        widths = np.ceil((pixels + 1) / step - 0.5) - np.ceil(pixels / step - 0.5)
        return ((owners == pixels) / np.maximum(widths, 1)).astype(np.float32)


@lru_cache(maxsize=4)
def layout_of(space: Space) -> Layout:
    return Layout(space)


def region_slices(bounds: Array) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise(bounds.tolist())]
