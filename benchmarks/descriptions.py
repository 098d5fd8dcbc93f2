"""Any number of stored signals that vary as a screen's do, without drawing or cleaning a volume."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from brainseek.arrays import Array, Arrays
from brainseek.imaging.atlases import read_atlas
from brainseek.imaging.signal import PITCH_UM, stored_signal
from brainseek.imaging.space import Space
from brainseek.simulation import simulated_space
from brainseek.simulation.anatomy import EXTENT_UM
from brainseek.simulation.neurons import grow_neuron

FLIES_PER_LINE = 2
_GROWN = 150  # neurons; every cell type is one of them, moved
_TYPES = 1500
_DROPOUT = 0.08


def benchmark_space() -> Space:
    """JFRC2 where BRAINSEEK_REFERENCE_DIR is set, or else the simulated fly."""
    if folder := os.environ.get("BRAINSEEK_REFERENCE_DIR"):
        atlas = Path(folder) / "data" / "jfrc2"
        return read_atlas(atlas / "labels.nrrd", atlas / "names.tsv", space_name="JFRC2")[0].with_rind()
    return simulated_space().with_rind()


class Descriptions(Sequence[Arrays]):
    """Signal i is made when it is asked for, and is of line i // FLIES_PER_LINE. Some cell types are common."""

    def __init__(self, space: Space, count: int, seed: int = 0) -> None:
        self._grid = space.grid.binned(PITCH_UM)
        self._count, self._seed = count, seed
        odds = np.arange(1, _TYPES + 1) ** -0.6
        self._popularity = np.cumsum(odds / odds.sum())
        self._strides = np.cumprod([1, *self._grid.shape[:0:-1]])[::-1]
        self._dots = cache(self._grow)
        self._voxels = cache(self._place)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, image: int) -> Arrays:
        if not 0 <= image < self._count:
            raise IndexError(image)
        line = np.random.default_rng([self._seed, 0, image // FLIES_PER_LINE])
        types = np.searchsorted(self._popularity, line.random(int(3 * 10 ** line.random())))
        fly = np.random.default_rng([self._seed, 1, image])
        shown = [self._voxels(int(kind)) for kind in types if kind == types[0] or fly.random() > _DROPOUT]
        sides = [side for both in shown for side in both]
        warps = np.rint(fly.normal(0, 0.7, (len(sides), 3))).astype(int) @ self._strides
        voxels = np.concatenate([side + warp for side, warp in zip(sides, warps, strict=True)])
        voxels = np.sort(voxels[fly.random(len(voxels)) < 0.8] % np.prod(self._grid.shape))
        voxels = voxels[np.diff(voxels, prepend=-1) > 0]
        return stored_signal(self._grid, voxels, fly.integers(30, 200, len(voxels), np.uint8))

    def _grow(self, neuron: int) -> Array:
        """Dots around the neuron's nodes, as shares of the brain's extent."""
        rng = np.random.default_rng([self._seed, 2, neuron])
        nodes = grow_neuron(rng).nodes_um
        return (nodes + rng.normal(0, 1.8, (8, *nodes.shape))).reshape(-1, 3) / EXTENT_UM

    def _place(self, kind: int) -> list[Array]:
        """A cell type's voxels on each side."""
        shift = np.random.default_rng([self._seed, 3, kind]).normal(0, 12, 3) / EXTENT_UM
        z, y, x = ((self._dots(kind % _GROWN) + shift) * self._grid.shape).astype(int).T
        return [np.unique(np.ravel_multi_index((z, y, side), self._grid.shape, "wrap")) for side in (x, -1 - x)]
