"""The method cooccurrence on ten MRI brains: how well it finds a plane, and how fast it counts pairs.

BRAINSEEK_REFERENCE_DIR=... python -m benchmarks.cooccurrence [accuracy] [speed]
"""

import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage

from benchmarks.timing import best_times
from brainseek.arrays import Array
from brainseek.imaging.formats import read_volume
from brainseek.imaging.geometry import own_grid, turned
from brainseek.imaging.grid import Grid
from brainseek.imaging.scan import Scan
from brainseek.methods.cooccurrence import Cooccurrence
from brainseek.methods.cooccurrence.locate import locate
from brainseek.methods.cooccurrence.pairs import count_pairs, pair_offsets
from brainseek.methods.cooccurrence.texture import Bins, Texture

MOST_CROPPED = 20  # slices, at each end
PAPER_GRID = Grid((160, 200, 160), (1000.0, 1000.0, 1000.0))


def brains(data: Path) -> list[Scan]:
    volumes = map(read_volume, sorted((data / "mri" / "volumes").iterdir()))
    return [Scan(turned(volume.header, volume.voxels[0]), own_grid(volume.header)) for volume in volumes]


def errors_mm(method: Cooccurrence, scans: list[Scan], plane_um: float, seed: int) -> Array:
    """Each brain in turn is cropped and loses its origin, and the others show the plane."""
    rng, errors = np.random.default_rng(seed), []
    for scan in scans:
        below, above = rng.integers(MOST_CROPPED + 1, size=2)
        voxels = scan.voxels[below : len(scan.voxels) - above]
        examples = [("", other, plane_um) for other in scans if other is not scan]
        curve = locate(method, Scan(voxels, Grid(voxels.shape, scan.grid.voxel_um)), examples)
        errors.append(curve.positions_um[curve.best] + scan.grid.centres_um(0)[below] - plane_um)
    return np.abs(errors) / 1000


def accuracy(scans: list[Scan]) -> None:
    print("| Plane, MNI z | Metric | Mean error, mm | Largest error, mm |\n|---|---|---:|---:|")
    for plane_mm, crops in (0, 5), (-20, 1), (20, 1), (40, 1):
        for metric in "hellinger", "l2":
            method = Cooccurrence(None, {"metric": metric})
            errors = np.concatenate([errors_mm(method, scans, 1000 * plane_mm, seed) for seed in range(crops)])
            print(f"| {plane_mm} mm | {metric} | {errors.mean():.2f} | {errors.max():.0f} |", flush=True)


def speed(scans: list[Scan]) -> None:
    enlarged = ndimage.zoom(scans[0].voxels, np.divide(scans[0].grid.voxel_um, 1000), order=1)
    middle = [
        slice((had - size) // 2, (had + size) // 2) for had, size in zip(enlarged.shape, PAPER_GRID.shape, strict=True)
    ]
    noise = np.random.default_rng(0).integers(1, 256, PAPER_GRID.shape)
    for title, voxels in ("a brain", enlarged[*middle]), ("noise, without background", noise):
        print(f"CPU time per pair of foreground voxels in 160 x 200 x 160 voxels of {title}")
        times = _seconds_per_pair(Texture.of(voxels, PAPER_GRID))
        peer = min(times["scikit-image"], times["mahotas"])
        for name, seconds in times.items():
            print(f"  {name:28}{seconds * 1e9:6.2f} ns{peer / seconds:6.2f} times as fast as the faster peer")


def _seconds_per_pair(texture: Texture) -> dict[str, float]:
    """All get the same binned voxels. The peers count one offset per call, and have no angle axis."""
    from mahotas.features.texture import cooccurence
    from skimage.feature import graycomatrix

    bins = Bins()
    kinds, offsets = texture.kinds(bins), pair_offsets(texture.grid, 1000.0, bins.distances)
    ours = partial(count_pairs, kinds, texture.direction, offsets)
    table = np.zeros((bins.kinds + 1,) * 2, np.int32)
    own = {"BrainSeek": partial(ours, Bins(angles=1)), "BrainSeek, with angles": partial(ours, bins)}
    peers = {
        "scikit-image": lambda: graycomatrix(kinds.reshape(-1, kinds.shape[2]), [1], [0], len(table)),
        "mahotas": lambda: cooccurence(kinds, 0, table, symmetric=False),
    }
    own_pairs, peer_pairs = ours(bins).sum(), peers["scikit-image"]()[:-1, :-1].sum()
    return {name: time / (own_pairs if name in own else peer_pairs) for name, time in best_times(own | peers).items()}


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "accuracy"]:
        {"accuracy": accuracy, "speed": speed}[part](brains(Path(os.environ["BRAINSEEK_REFERENCE_DIR"], "data")))
