"""The cells of about 5 um in which images are compared, numbered region by region."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from brainseek.arrays import Array, Arrays
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.blocks import block_means, enlarge
from brainseek.imaging.signal import fully_imaged, imaged_voxels, stained_voxels
from brainseek.imaging.space import Space

_PITCH_UM = 5.0
_MOST_CELLS = 1_000_000  # in the grid; a space far larger than a fly's brain gets larger cells
_TILE = 2  # cells along each axis
_ROOT = 0.2  # of the brightness: whether a cell is stained says more than how brightly
_CROWD_SIGMA = 1.5  # tiles
_CROWD_FLOOR = 0.05
_CROWD_POWER = 0.6


class Stain(NamedTuple):
    """One image in cells."""

    cells: Array  # the stained ones, rising
    levels: Array  # uint8
    imaged: Array | None  # bool per tile; None where all were imaged


class Cells:
    def __init__(self, space: Space) -> None:
        voxels = anatomy(space).grid
        by_pitch = round(_PITCH_UM / np.prod(voxels.voxel_um) ** (1 / 3))
        self._factor = max(by_pitch, int(np.ceil((np.prod(voxels.shape) / _MOST_CELLS) ** (1 / 3))))
        self.grid, labels, _ = anatomy(space, self._factor)
        inside = np.flatnonzero(labels)
        inside = inside[np.argsort(labels.take(inside), kind="stable")]
        self.count = len(inside)
        self.positions = z, y, x = np.unravel_index(inside, self.grid.shape)
        self.bounds = np.searchsorted(labels.take(inside), np.arange(1, len(space.regions) + 2))
        self.sizes = np.diff(self.bounds)
        self.partners = np.array(space.partners)

        # The number `count` stands for all that lies in no region.
        numbers = np.full(self.grid.shape, self.count, np.int32)
        numbers.put(inside, np.arange(self.count))
        self._of_voxel = enlarge(numbers, self._factor, voxels.shape).ravel()
        self.padded_numbers = np.pad(numbers, 1, constant_values=self.count)
        self.padded_positions = np.ravel_multi_index((z + 1, y + 1, x + 1), self.padded_numbers.shape)
        across = (2 * space.midline_um - self.grid.centres_um(2) - self.grid.origin_um[2]) / self.grid.voxel_um[2]
        mirror_x = np.rint(across + 1).astype(int).clip(0, len(across) + 1)
        self._mirrors = self.padded_numbers[z + 1, y + 1, mirror_x[x]].astype(np.intp)
        self._without_mirror = np.flatnonzero(self._mirrors == self.count)

        self._tile_shape = tuple(-(-size // _TILE) for size in self.grid.shape)
        self.tile_count = int(np.prod(self._tile_shape))
        self.tiles = np.ravel_multi_index((z // _TILE, y // _TILE, x // _TILE), self._tile_shape)
        blur = ndimage.gaussian_filter1d
        self._blurs = [blur(np.eye(size, dtype=np.float32), _CROWD_SIGMA) for size in self._tile_shape]

    def read(self, signal: Arrays) -> Stain:
        """A stored signal in cells. Cells in a crowd count less, so that a large arbor does not drown a small one."""
        voxels, values = stained_voxels(signal)
        brightness = np.bincount(self._of_voxel.take(voxels), np.square(values, dtype=np.float64), self.count + 1)
        cells = np.flatnonzero(brightness[:-1] > 0)
        imaged = self._imaged_tiles(signal)
        if imaged is not None:
            cells = cells[imaged[self.tiles[cells]]]
        levels = (brightness[cells] / (255**2 * self._factor**3)).astype(np.float32) ** _ROOT
        levels /= (1 + self._crowding(self.tiles[cells], levels) / _CROWD_FLOOR) ** _CROWD_POWER
        return Stain(cells.astype(np.int32), np.ceil(255 * levels).astype(np.uint8), imaged)

    def dense(self, cells: Array, levels: Array) -> Array:
        values = np.zeros(self.count, np.float32)
        values[cells] = levels
        return values

    def mirrored(self, values: Array) -> Array:
        mirrored = values.take(self._mirrors, mode="clip")
        mirrored[self._without_mirror] = 0
        return mirrored

    def sums(self, values: Array) -> Array:
        """From a value per cell to one per region."""
        sums = np.zeros(len(self.sizes), np.float32)
        sums[self.sizes > 0] = np.add.reduceat(values, self.bounds[:-1][self.sizes > 0], dtype=np.float32)
        return sums

    def spread(self, values: Array) -> Array:
        """From a value per region to one per cell."""
        return np.repeat(values, self.sizes)

    def with_partner(self, sums: Array) -> Array:
        """Each region's sum plus its twin's, along the last axis."""
        return sums + sums[..., self.partners] * (self.partners != np.arange(len(self.partners)))

    def tiles_of(self, chosen: Array) -> Array:
        """The tiles that hold any of the cells, as a bool for each."""
        tiles = np.zeros(self.tile_count, bool)
        tiles[self.tiles[chosen]] = True
        return tiles

    def _imaged_tiles(self, signal: Arrays) -> Array | None:
        if fully_imaged(signal):
            return None
        imaged = block_means(imaged_voxels(signal).view(np.uint8), [_TILE * self._factor] * 3).ravel() > 0.5
        return None if imaged[self.tiles].all() else imaged

    def _crowding(self, tiles: Array, levels: Array) -> Array:
        """The mean level around each of the tiles."""
        means = np.bincount(tiles, levels / _TILE**3, self.tile_count).astype(np.float32).reshape(self._tile_shape)
        along_z, along_y, along_x = self._blurs
        return (along_z @ (along_y @ means @ along_x).reshape(len(means), -1)).take(tiles)


@lru_cache(maxsize=4)
def cells_of(space: Space) -> Cells:
    return Cells(space)
