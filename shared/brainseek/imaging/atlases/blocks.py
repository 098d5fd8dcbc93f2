"""Blocks that stand in for neuropils, for a template that has no atlas."""

import itertools

import numpy as np

from brainseek.imaging.grid import Grid
from brainseek.imaging.space import Region, Space

_BLOCKS = 72


def block_space(name: str, grid: Grid) -> Space:
    """Near-cubic blocks such as X1Y2Z1_R. X counts outwards from the midline, and _R is at low x."""
    depth, rows, columns = _counts(grid)
    z, y, x = (
        ((np.arange(size) + 0.5) * count / size).astype(np.uint8)
        for size, count in zip(grid.shape, (depth, rows, columns), strict=True)
    )
    x = np.where(x < columns / 2, x, columns - 1 - x[::-1].clip(max=(columns - 1) // 2))  # twins mirror to the voxel
    labels = (z[:, None, None] * rows + y[:, None]) * columns + x + 1
    regions = []
    for layer, row, column in itertools.product(range(depth), range(rows), range(columns)):
        side = "" if columns == 1 else "_R" if column < columns / 2 else "_L"
        regions.append(Region(f"X{abs(2 * column + 1 - columns) // 2 + 1}Y{row + 1}Z{layer + 1}{side}"))
    return Space(name, grid, labels, tuple(regions))


def _counts(grid: Grid) -> list[int]:
    """Cuts the longest side of the blocks again while that brings their number nearer to the aim."""
    steps = np.array([1, 1, 2])
    counts = np.minimum(steps, grid.shape)
    while (can_cut := counts + steps <= grid.shape).any():
        axis = np.argmax(can_cut * grid.extent_um / counts)
        finer = counts + steps * (np.arange(3) == axis)
        if abs(finer.prod() - _BLOCKS) >= abs(counts.prod() - _BLOCKS):
            break
        counts = finer
    return counts.tolist()
