"""The cells of a segment's images: two bytes each, read region by region for the rows of a shortlist."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numba import njit

from brainseek.arrays import Array, Arrays
from brainseek.methods.base import Example, Matrix
from brainseek.methods.pattern.cells import Cells, Stain

_LONGEST_STEP = 255

# What a cell adds to a sum, by its level.
LEVEL = np.arange(256, dtype=np.float32)
SQUARE = LEVEL**2
PRESENCE = np.sign(LEVEL)


def pack_cells(cells: Cells, stain: Stain) -> tuple[Array, Array]:
    """Pairs of a step from the cell before and a level, and where each region's pairs start.

    Unstained cells stand in at the start of each region, and often enough that a step fits a byte.
    """
    levels = np.zeros(cells.count + 1, np.uint8)
    levels[stain.cells] = stain.levels
    kept = levels > 0
    kept[::_LONGEST_STEP] = kept[cells.bounds] = True
    numbers = np.flatnonzero(kept[:-1])
    pairs = np.stack([np.diff(numbers, prepend=0).astype(np.uint8), levels[numbers]], axis=1)
    return pairs, np.searchsorted(numbers, cells.bounds)


def unpack_cells(cells: Cells, example: Example) -> Stain:
    segment, row = example
    steps, levels = segment["cells"][segment["starts"][row, 0] : segment["starts"][row, -1]].T
    mask = segment["mask_of_row"][row]
    imaged = None if mask < 0 else np.unpackbits(segment["masks"][mask], count=cells.tile_count).view(bool)
    return Stain(np.cumsum(steps, dtype=np.intp), levels, imaged)


class Rows:
    """Some rows of a matrix. Every result has one entry for each, in their order."""

    def __init__(self, cells: Cells, matrix: Matrix, numbers: Array) -> None:
        self._cells, self.matrix, self.numbers = cells, matrix, numbers
        self._parts = [(segment, rows) for segment, rows, _ in matrix.split(numbers)]
        self._order = np.argsort(np.argsort(numbers))

    @cached_property
    def energies(self) -> Array:
        """(rows, 2, regions), by the tolerant metric and the sharp one."""
        return self.column("energies")

    def column(self, name: str) -> Array:
        return self._joined([segment[name][rows] for segment, rows in self._parts])

    def sums(self, probe: Array, regions: Array, table: Array = LEVEL) -> Array:
        """(rows, all regions): each cell's entry in `table` times that in `probe`, summed in the regions given."""
        bounds = self._cells.bounds
        return self._joined(
            [_sums(part["cells"], part["starts"], rows, regions, bounds, probe, table) for part, rows in self._parts]
        )

    def weighted_sum(self, factors: Array) -> Array:
        """A value per cell: the sum of the rows, each times its factor for the cell's region."""
        values = np.zeros(self._cells.count, np.float32)
        for row, own in zip(self.numbers.tolist(), factors, strict=True):
            segment, row = self.matrix[row]
            _add(segment["cells"], segment["starts"][row], self._cells.bounds, own, values)
        return values

    @cached_property
    def any_partial(self) -> bool:
        return any(len(part["masks"]) and part["mask_of_row"][rows].max() >= 0 for part, rows in self._parts)

    def imaged_shares(self, cells: Array, weights: Array) -> Array:
        """(rows, regions): the share of the weights of these rising cells that lies where a row was imaged."""
        query = self._cells.tiles[cells], weights, np.searchsorted(cells, self._cells.bounds)
        return self._joined(
            [_shares(part["masks"], part["imaged"], part["mask_of_row"][rows], *query) for part, rows in self._parts]
        )

    def coverage(self, area: Array, imaged: Array) -> Array:
        """The share of `area` that is `imaged`, both a bool per cell, and that each row was imaged in too."""
        if not self.any_partial:
            return np.full(len(self.numbers), np.count_nonzero(area & imaged) / max(1, int(np.count_nonzero(area))))
        area, imaged = self._cells.tiles_of(area), self._cells.tiles_of(imaged)
        shared = np.packbits(area & imaged)

        def counts(segment: Arrays, rows: Array) -> Array:
            masks = segment["mask_of_row"][rows]
            counts = np.full(len(rows), np.count_nonzero(area & imaged))
            counts[masks >= 0] = np.bitwise_count(segment["masks"][masks[masks >= 0]] & shared).sum(axis=1)
            return counts

        return self._joined([counts(segment, rows) for segment, rows in self._parts]) / max(1, area.sum())

    def _joined(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts)[self._order]


@njit(cache=True, nogil=True, fastmath={"contract"})
def _sums(pairs: Array, starts: Array, rows: Array, regions: Array, bounds: Array, probe: Array, table: Array) -> Array:
    sums = np.zeros((len(rows), len(bounds) - 1), np.float32)
    flat = pairs.ravel()
    for i, row in enumerate(rows):
        for region in regions:
            own = flat[2 * starts[row, region] : 2 * starts[row, region + 1]]
            if len(own):
                cell = np.uint64(bounds[region] - own[0])
                a = b = c = d = np.float32(0)  # four sums, so that no addition waits for the one before
                for at in range(len(own) // 8):
                    a += probe[cell := cell + own[8 * at]] * table[own[8 * at + 1]]
                    b += probe[cell := cell + own[8 * at + 2]] * table[own[8 * at + 3]]
                    c += probe[cell := cell + own[8 * at + 4]] * table[own[8 * at + 5]]
                    d += probe[cell := cell + own[8 * at + 6]] * table[own[8 * at + 7]]
                for at in range(len(own) // 8 * 4, len(own) // 2):
                    a += probe[cell := cell + own[2 * at]] * table[own[2 * at + 1]]
                sums[i, region] = (a + b) + (c + d)
    return sums


@njit(cache=True, nogil=True)
def _add(pairs: Array, starts: Array, bounds: Array, factors: Array, values: Array) -> None:
    for region, factor in enumerate(factors):
        if factor != 0 and starts[region] < starts[region + 1]:
            cell = bounds[region] - pairs[starts[region], 0]
            for pair in range(starts[region], starts[region + 1]):
                cell += pairs[pair, 0]
                values[cell] += factor * pairs[pair, 1]


@njit(cache=True, nogil=True)
def _shares(masks: Array, imaged: Array, chosen: Array, tiles: Array, weights: Array, bounds: Array) -> Array:
    shares = np.ones((len(chosen), len(bounds) - 1), np.float32)
    for i, mask in enumerate(chosen):
        if mask < 0:
            continue
        for region in range(len(bounds) - 1):
            shares[i, region] = imaged[mask, region]
            if 0 < imaged[mask, region] < 1:
                seen = total = 0.0
                for cell in range(bounds[region], bounds[region + 1]):
                    seen += weights[cell] * (masks[mask, tiles[cell] >> 3] >> (7 - (tiles[cell] & 7)) & 1)
                    total += weights[cell]
                if total > 0:
                    shares[i, region] = min(1, max(0, seen / total))
    return shares
