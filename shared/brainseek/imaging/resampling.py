"""Intensities on another grid: averaged where it is coarser, interpolated where it is finer."""

from typing import TYPE_CHECKING

import numpy as np

from brainseek.arrays import Array
from brainseek.imaging.grid import Grid

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def resample(voxels: Array, source: Grid, target: Grid) -> Array:
    """(z, y, x) `voxels` on `target`, in their own type, and 0 beyond the source. It works slice by slice."""
    along_z, along_y, along_x = (_weights(source, target, axis) for axis in range(3))
    working = np.result_type(voxels.dtype, np.float32)
    resampled = np.zeros(target.shape, voxels.dtype)
    for z, (start, stop) in enumerate(zip(along_z.indptr, along_z.indptr[1:], strict=False)):
        if start == stop:
            continue
        plane = np.zeros(source.shape[1:], working)
        for index, weight in zip(along_z.indices[start:stop], along_z.data[start:stop], strict=True):
            plane += voxels[index] * weight
        plane = (along_x @ (along_y @ plane).T).T
        resampled[z] = plane if voxels.dtype.kind == "f" else np.rint(plane)
    return resampled


def _weights(source: Grid, target: Grid, axis: int) -> "csr_array":
    """Each target voxel's share of each source voxel: their overlap, in a window as wide as the wider of the two."""
    from scipy.sparse import csr_array  # slow to import, and most files fit as they are

    count = source.shape[axis]
    centres = ((target.centres_um(axis) - source.origin_um[axis]) / source.voxel_um[axis])[:, None]
    reach = max(1.0, target.voxel_um[axis] / source.voxel_um[axis]) / 2
    taps = np.floor(centres - reach + 0.5) + np.arange(int(2 * reach) + 2)
    overlap = np.minimum(taps + 0.5, centres + reach) - np.maximum(taps - 0.5, centres - reach)
    inside = (taps >= 0) & (taps < count) & (np.abs(centres - (count - 1) / 2) <= count / 2)
    rows, columns = np.nonzero(inside & (overlap > 1e-4))
    shares = overlap[rows, columns] / np.bincount(rows, overlap[rows, columns])[rows]
    indices = (rows, taps[rows, columns].astype(np.intp))
    return csr_array((shares.astype(np.float32), indices), shape=(target.shape[axis], count))
