"""Counting the voxel pairs of a volume of interest: Kovalev's six-dimensional co-occurrence matrix."""

from functools import lru_cache

import numpy as np
from numba import njit

from brainseek.arrays import Array
from brainseek.imaging.grid import Grid
from brainseek.methods.cooccurrence.texture import WHOLE, Bins, Box, Texture

# 4 cos |cos| is a whole number at each edge of these sectors, and 1, 2, 3, 4 or 6 even bins are unions of them.
_SECTOR_STARTS_DEGREES = np.array([150, 135, 120, 90, 60, 45, 30, 0])
_SECTORS = len(_SECTOR_STARTS_DEGREES)
# Angles of exactly 60 or 90 degrees are common in whole-numbered images. Rounding must not choose their bin.
_COSINE_SLACK = np.float32(1e-6)
_TURNS = 8
_BLOCK = 32
_LONGEST_RUN = 66 * _BLOCK


def descriptor(texture: Texture, step_um: float, bins: Bins, box: Box = WHOLE, mask: Array | None = None) -> Array:
    """The share of each sort of pair, of `bins.shape`; all zero where there is no pair.

    Both voxels of a pair lie in `box`, and in `mask`, which has the box's shape. The second axis runs through the
    kinds (intensity bin x `bins.gradients` + gradient bin) of the two voxels as `np.triu_indices` does.
    """
    offsets = pair_offsets(texture.grid, step_um, bins.distances)
    counts = count_pairs(texture.kinds(bins, box, mask), texture.direction[:, *box], offsets, bins)
    return counts / max(counts.sum(), 1)


@lru_cache(maxsize=16)
def pair_offsets(grid: Grid, step_um: float, distances: int) -> Array:
    """Rows of (distance bin, dz, dy, dx) that reach each pair once, where it is 1 to `distances` steps apart."""
    reach = np.minimum(np.divide((distances + 0.5) * step_um, grid.voxel_um), np.subtract(grid.shape, 1)).astype(int)
    cube = np.indices(2 * reach + 1).reshape(3, -1).T - reach
    forward = cube[len(cube) // 2 + 1 :]
    steps = np.floor(np.linalg.norm(forward * grid.voxel_um, axis=1) / step_um + 0.5 + 1e-9).astype(np.int64)
    offsets = np.column_stack([steps - 1, forward])[(steps >= 1) & (steps <= distances)]
    return offsets[np.argsort(offsets[:, 0], kind="stable")]


def count_pairs(kinds: Array, direction: Array, offsets: Array, bins: Bins) -> Array:
    """int64 counts of `bins.shape`."""
    # With a margin of background, an offset is one stride through the flat volume, and no pair needs a test.
    dz, dy, dx = np.abs(offsets[:, 1:]).max(axis=0, initial=0)
    padding = [(0, dz + 1), (0, dy), (0, dx)]
    padded = np.pad(np.ascontiguousarray(kinds), padding, constant_values=bins.kinds)
    vectors = np.pad(direction, [(0, 0), *padding]) if bins.angles > 1 else np.empty((3, 0), np.float32)
    gz, gy, gx = vectors.reshape(3, -1)
    _, height, width = padded.shape
    distances, strides = offsets[:, 0].copy(), offsets[:, 1:] @ (height * width, width, 1)
    runs = _runs(padded[: len(kinds)].ravel() != bins.kinds)

    sectors = _SECTOR_STARTS_DEGREES if bins.angles > 1 else np.zeros(1, np.int64)
    shape = (bins.distances, bins.kinds + 1, bins.kinds + 1, len(sectors))
    total = np.zeros(shape, np.int64)
    batch = 2**32 // (_LONGEST_RUN * len(offsets) + 1)  # so many runs cannot overflow 32 bits, which cache better
    for first in range(0, len(runs), batch):
        counts = np.zeros(shape, np.uint32)
        _count(padded.ravel(), gz, gy, gx, runs[first : first + batch], distances, strides, counts)
        total += counts

    low, high = np.triu_indices(bins.kinds)
    return total[:, low, high] @ np.eye(bins.angles, dtype=np.int64)[sectors * bins.angles // 180]


def _runs(foreground: Array) -> Array:
    """(start, stop) of stretches that cover a flat mask: long enough for vector instructions, short enough to cache."""
    starts = np.arange(0, len(foreground), _BLOCK)
    starts = starts[np.logical_or.reduceat(foreground, starts)]
    first = (np.diff(starts, prepend=0) > _BLOCK) | (starts % _LONGEST_RUN == 0)
    first[:1] = True
    return np.column_stack([starts[first], np.minimum(starts[np.roll(first, -1)] + _BLOCK, len(foreground))])


@njit(cache=True, nogil=True)
def _count(
    kinds: Array, gz: Array, gy: Array, gx: Array, runs: Array, distances: Array, strides: Array, counts: Array
) -> None:
    # Narrow numbers and unsigned indices let the compiler use wide vector instructions.
    side = np.uint16(counts.shape[1])
    tables = counts.reshape(len(counts), -1)
    cells = np.empty(_LONGEST_RUN, np.uint16)
    for start, stop in runs:
        here, length = np.uint64(start), np.uint64(stop - start)
        for offset in range(len(strides)):
            there, table = np.uint64(start + strides[offset]), tables[distances[offset]]
            for x in range(length):
                one, other = kinds[here + x], kinds[there + x]
                cells[x] = min(one, other) * side + max(one, other)
            if len(gz):
                for x in range(length):
                    i, k = here + x, there + x
                    cosine = gz[i] * gz[k] + gy[i] * gy[k] + gx[i] * gx[k] - _COSINE_SLACK
                    sector = np.int32(np.floor(max(np.float32(4) * cosine * abs(cosine), np.float32(-4))))
                    cells[x] = cells[x] * _SECTORS + 4 + sector
            _tally(cells, length, table)


@njit(cache=True, nogil=True, inline="always")
def _tally(cells: Array, length: np.uint64, table: Array) -> None:
    """Neighbours often share a cell, where each count would wait for the last. So distant ones take turns."""
    part = length // np.uint64(_TURNS)
    for x in range(part):
        for turn in range(_TURNS):
            table[cells[x + np.uint64(turn) * part]] += 1
    for x in range(part * np.uint64(_TURNS), length):
        table[cells[x]] += 1
