"""Bitmaps with a row of bytes per cell and a bit per image, so that a search reads only the cells near its shape."""

import numpy as np
from numba import njit

from brainseek.arrays import Array
from brainseek.methods.base import Matrix

_LANES = 16  # sums are made on 16-bit words, so those of column c lie at [c % _LANES, c // _LANES]


class BitmapWriter:
    def __init__(self, cells: int, images: int) -> None:
        self._bytes = np.zeros((-(-images // 8), cells), np.uint8)

    def mark(self, image: int, cells: Array) -> None:
        self._bytes[image // 8][cells] |= np.uint8(1 << image % 8)

    def finish(self) -> Array:
        return np.ascontiguousarray(self._bytes.T)


class Excerpt:
    """Some rows of a matrix's bitmaps, in which each image appears twice: as it is, and mirrored.

    These appearances are called sides. Of n images, image i has the sides i and n + i.
    """

    def __init__(self, matrix: Matrix, name: str, rows: Array, mirrored_rows: Array) -> None:
        pieces = [segment[name].take(chosen, axis=0) for chosen in (rows, mirrored_rows) for segment in matrix.segments]
        offsets = np.cumsum([0, *(piece.shape[1] for piece in pieces)])
        self._bits = np.concatenate([*pieces, np.zeros((len(rows), -offsets[-1] % 8), np.uint8)], axis=1)
        sizes = np.tile(np.diff(matrix.starts), 2)
        self._columns = np.arange(sizes.sum()) + np.repeat(8 * offsets[:-1] - np.cumsum(sizes) + sizes, sizes)

    def __len__(self) -> int:
        return len(self._columns)

    def of_sides(self, sides: Array) -> Array:
        """(rows, sides) bool."""
        return _columns_of(self._bits, self._columns[sides])

    def count(self, sides: Array | None = None) -> Array:
        """Per row, how many of these sides, or of all, have their bit set."""
        words = self._bits.view(np.uint64)
        if sides is not None:
            chosen = np.zeros(8 * self._bits.shape[1], bool)
            chosen[self._columns[sides]] = True
            words = words & np.packbits(chosen, bitorder="little").view(np.uint64)
        return np.bitwise_count(words).sum(axis=1, dtype=np.uint32)

    def sums(self, weights: Array, groups: Array, count: int) -> Array:
        """For each of `count` groups of rows, the int16 sum of the weights of the set bits, in an order for `by_side`.

        Sums of whole numbers are exact, so they do not depend on where an image lies.
        """
        words = self._bits.view(np.uint16)
        sums = np.zeros((count, _LANES, words.shape[1]), np.int16)
        _add_rows(words, np.argsort(groups), weights.astype(np.int16), groups, sums)
        return sums.reshape(count, -1)

    def by_side(self, values: Array) -> Array:
        return values.reshape(_LANES, -1).T.ravel()[self._columns]


def whole_images(matrix: Matrix, name: str, rows: Array) -> Array:
    """All of a bitmap for some rows of the matrix, as (images, cells) bool."""
    images = np.empty((len(rows), len(matrix.segments[0][name])), bool)
    for segment, own_rows, places in matrix.split(rows):
        images[places] = _columns_of(segment[name], own_rows).T
    return images


def _columns_of(bits: Array, columns: Array) -> Array:
    return bits.take(columns // 8, axis=1) & (1 << columns % 8).astype(np.uint8) != 0


@njit(cache=True, nogil=True)
def _add_rows(words: Array, order: Array, weights: Array, groups: Array, sums: Array) -> None:
    for i in order:
        row, weight = words[i], weights[i]
        for lane in range(_LANES if weight else 0):
            bit, total = np.uint16(1 << lane), sums[groups[i], lane]
            for j in range(len(row)):
                total[j] += weight if np.uint16(row[j] & bit) else 0
