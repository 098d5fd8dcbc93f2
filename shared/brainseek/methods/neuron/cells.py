"""The cells of 5 um in which the index knows whether an image is stained, and the blocks of 8 cells around them."""

from functools import lru_cache

import numpy as np

from brainseek.arrays import Array, Arrays
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.blocks import block_means, enlarge
from brainseek.imaging.shapes import mirror, points_of
from brainseek.imaging.signal import fully_imaged, imaged_voxels, stained_voxels
from brainseek.imaging.space import Space

OUTSIDE = -1


class Cells:
    """The cells in a space's regions or their mirror images, numbered in the order of the grid."""

    def __init__(self, space: Space) -> None:
        self.grid, labels, _ = anatomy(space, 2)
        first_row = points_of(np.ones((1, 1, self.grid.shape[2])), self.grid)
        opposite = self.grid.indices(mirror(first_row, space))[:, 2].clip(0, self.grid.shape[2] - 1)
        kept = (labels > 0) | (labels[..., opposite] > 0)
        self.numbers = np.full(self.grid.shape, OUTSIDE, np.int32)
        self.numbers[kept] = own = np.arange(np.count_nonzero(kept))
        self.regions = labels[kept].astype(np.intp) - 1
        twins = self.numbers[..., opposite][kept]
        self.twins = np.where(twins == OUTSIDE, own, twins)  # each cell's mirror image

        coarse = anatomy(space, 4).grid
        flat_blocks = np.ravel_multi_index(tuple(np.argwhere(kept).T // 2), coarse.shape)
        self.kept_blocks, self.blocks = np.unique(flat_blocks, return_inverse=True)
        self._of_voxel = enlarge(self.numbers, 2, anatomy(space).grid.shape).ravel()

    def __len__(self) -> int:
        return len(self.regions)

    def stained(self, signal: Arrays) -> Array:
        """The cells in which a stored signal has a stained voxel, with repeats."""
        cells = self._of_voxel[stained_voxels(signal)[0]]
        return cells[cells != OUTSIDE]

    def unimaged(self, signal: Arrays) -> Array:
        """The blocks of which a stored signal lacks half or more."""
        if fully_imaged(signal):
            return self.blocks[:0]
        shares = block_means(imaged_voxels(signal).view(np.uint8), (4, 4, 4))
        return np.flatnonzero(shares.take(self.kept_blocks) <= 0.5)

    def volume(self, values: Array) -> Array:
        """A value per cell as a (z, y, x) volume on `grid`."""
        return np.append(values, values.dtype.type(0))[self.numbers]


cells_of = lru_cache(maxsize=8)(Cells)
