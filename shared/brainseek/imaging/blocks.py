"""Quick filters on volumes in which NaN stands for "no data"."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from brainseek.arrays import Array, read_only


def block_means(voxels: Array, factors: Sequence[int] | Array) -> Array:
    """The float32 mean of the finite voxels of each block, or NaN. The last block of an axis may be partial."""
    if voxels.dtype == np.float16:  # which Numba lacks
        voxels = voxels.astype(np.float32)
    return _block_means(read_only(np.ascontiguousarray(voxels)), *(int(factor) for factor in factors))


@njit(cache=True, nogil=True, error_model="numpy")
def _block_means(voxels: Array, fz: int, fy: int, fx: int) -> Array:
    nz, ny, nx = voxels.shape
    means = np.empty((-(-nz // fz), -(-ny // fy), -(-nx // fx)), np.float32)
    sums = np.empty(means.shape[2] * fx, np.float32)
    counts = np.empty(means.shape[2] * fx, np.float32)
    for bz in range(means.shape[0]):
        for by in range(means.shape[1]):
            sums[:] = 0
            counts[:] = 0
            # Whole rows are added first, since that loop vectorises.
            for z in range(bz * fz, min(nz, (bz + 1) * fz)):
                for y in range(by * fy, min(ny, (by + 1) * fy)):
                    for x in range(nx):
                        value = np.float32(voxels[z, y, x])
                        finite = np.isfinite(value)
                        sums[x] += value if finite else np.float32(0)
                        counts[x] += np.float32(finite)
            for bx in range(means.shape[2]):
                total = count = np.float32(0)
                for x in range(fx):
                    total += sums[np.uint64(bx * fx + x)]
                    count += counts[np.uint64(bx * fx + x)]
                means[bz, by, bx] = total / count
    return means


def enlarge(blocks: Array, factor: int, shape: Sequence[int]) -> Array:
    """Each block's value at each of its voxels."""
    for axis in (2, 1, 0):
        blocks = blocks.take(np.arange(shape[axis]) // factor, axis)
    return blocks


def over_neighbours(combine: np.ufunc, volume: Array) -> Array:
    """`combine` over the 3 x 3 x 3 voxels around each one: np.fmin erodes, np.fmax dilates and np.add counts."""
    for axis in range(3):
        source = volume.swapaxes(0, axis)
        volume = volume.copy()
        target = volume.swapaxes(0, axis)
        combine(target[1:], source[:-1], out=target[1:])
        combine(target[:-1], source[1:], out=target[:-1])
    return volume
