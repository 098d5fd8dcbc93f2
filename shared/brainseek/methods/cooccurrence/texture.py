"""A volume as the pair counter sees it: each voxel's intensity bin, gradient bin and gradient direction."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
from pydantic import Field

from brainseek.arrays import Array
from brainseek.imaging.grid import Grid, Lengths
from brainseek.methods.base import MethodSettings

Box: TypeAlias = tuple[slice, slice, slice]

WHOLE: Box = (slice(None), slice(None), slice(None))
TOP_PERCENTILE = 99


class Bins(MethodSettings):
    """The length of each axis of the descriptor. The defaults are the paper's."""

    intensities: int = Field(8, ge=1, le=10)
    gradients: int = Field(8, ge=1, le=8)
    angles: Literal[1, 2, 3, 4, 6] = Field(6, description="1 leaves the angle axis out")
    distances: int = Field(4, ge=1, le=6, description="pairs lie 1 to this many steps apart")

    @property
    def kinds(self) -> int:
        """How many kinds of voxel there are: one for each intensity and gradient bin."""
        return self.intensities * self.gradients

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of a descriptor: (distance, unordered pair of kinds, angle)."""
        return self.distances, self.kinds * (self.kinds + 1) // 2, self.angles


@dataclass(frozen=True, eq=False)
class Texture:
    grid: Grid
    foreground: Array  # bool (z, y, x): only these voxels form pairs
    intensity: Array  # float32 (z, y, x), 1 at the foreground's top percentile
    gradient: Array  # its magnitude, likewise
    direction: Array  # float32 (3, z, y, x): unit vectors, and zero where the volume is flat

    @classmethod
    def of(cls, voxels: Array, grid: Grid) -> Self:
        """The foreground is all that is brighter than the volume's lowest value."""
        values = voxels.astype(np.float32, order="C")
        values -= values.min()
        foreground = values > 0
        vectors = zucker_hummel(values, grid.voxel_um)
        magnitude = np.sqrt(np.einsum("i...,i...->...", vectors, vectors, dtype=np.float64)).astype(np.float32)
        np.divide(vectors, magnitude, out=vectors, where=magnitude > 0)
        return cls(grid, foreground, _relative(values, foreground), _relative(magnitude, foreground), vectors)

    def kinds(self, bins: Bins, box: Box = WHOLE, mask: Array | None = None) -> Array:
        """Each voxel's kind in `box`, as uint8. It is `bins.kinds` in the background, and outside the box's `mask`."""
        intensity, gradient = (
            np.minimum(values[box] * count, count - 1).astype(np.uint8)
            for values, count in ((self.intensity, bins.intensities), (self.gradient, bins.gradients))
        )
        counted = self.foreground[box] if mask is None else self.foreground[box] & mask
        return np.where(counted, intensity * bins.gradients + gradient, np.uint8(bins.kinds))


def zucker_hummel(values: Array, voxel_um: Lengths) -> Array:
    """The 3x3x3 gradient as float32 (3, z, y, x), per finest voxel length. Beyond the edge, the last voxel repeats."""
    padded = np.pad(values, 1, mode="edge")
    vectors = np.empty((3, *values.shape), np.float32)
    for axis, length in enumerate(voxel_um):
        along = np.moveaxis(padded, axis, 0)
        rise = along[2:] - along[:-2]
        # Neighbours of equal weight are summed first: that is exact for whole numbers, however the volume is turned.
        beside = rise[:, 2:] + rise[:, :-2]
        edges = beside[:, :, 1:-1] + (rise[:, 1:-1, 2:] + rise[:, 1:-1, :-2])
        corners = beside[:, :, 2:] + beside[:, :, :-2]
        total = rise[:, 1:-1, 1:-1] + edges * 2**-0.5 + corners * 3**-0.5
        vectors[axis] = np.moveaxis(total, 0, axis) * (min(voxel_um) / length)
    return vectors


def coarsened(voxels: Array, grid: Grid, pitch_um: float | Lengths) -> tuple[Array, Grid]:
    """Sums over the blocks of voxels nearest to `pitch_um`, and their grid. NaN and infinity become the lowest value.

    The blocks are centred in the volume, so that its mirror image gives their mirror image.
    """
    if voxels.dtype.kind == "f" and not (finite := np.isfinite(voxels)).all():
        voxels = np.where(finite, voxels, voxels[finite].min() if finite.any() else 0)
    factors = np.minimum(grid.bin_factors(pitch_um), grid.shape)
    shape, spare = np.divmod(grid.shape, factors)
    for axis in np.flatnonzero(factors > 1):
        along = np.moveaxis(voxels, axis, 0)
        # An odd number of spare voxels cannot be shared between the ends, so both nearest placings count.
        starts = {spare[axis] // 2, (spare[axis] + 1) // 2}
        sums = np.zeros_like(along[: shape[axis]], np.float32)
        for first in (start + i for start in starts for i in range(factors[axis])):
            sums += along[first :: factors[axis]][: shape[axis]]
        voxels = np.moveaxis(sums, 0, axis)
    origin_um = grid.origin_um + (spare + factors - 1) / 2 * grid.voxel_um
    return voxels, Grid.from_array(np.array([shape, factors * grid.voxel_um, origin_um]))


def _relative(values: Array, foreground: Array) -> Array:
    inside = values[foreground]
    return values / (np.percentile(inside, TOP_PERCENTILE) or inside.max()) if inside.any() else np.zeros_like(values)
