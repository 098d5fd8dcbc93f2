"""An image file's voxels, and what its header says about them."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from brainseek.arrays import Array
from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.grid import Lengths

MAX_BYTES = 16 * 2**30
MAX_SIDE = 65_536
MAX_CHANNELS = 1024

Spacing: TypeAlias = tuple[float | None, float | None, float | None]
Directions: TypeAlias = tuple[Lengths, Lengths, Lengths]
Frame: TypeAlias = Literal["RAS", "LPS"]  # x, y and z run right, anterior, superior; or left, posterior, superior
NO_SPACING: Spacing = (None, None, None)


@dataclass(frozen=True)
class Header:
    """Axes are as the file stores them, with x the fastest. No header beyond the limits can be made."""

    shape_czyx: tuple[int, int, int, int]
    dtype: np.dtype[Any]
    spacing_zyx: Spacing = NO_SPACING  # in micrometres if `has_unit`, otherwise as stored
    has_unit: bool = False
    unit_is_doubtful: bool = False  # its writers say "mm" whatever the numbers mean
    origin_zyx: Lengths | None = None  # the centre of the first voxel, in the unit of the spacing
    directions: Directions | None = None  # where the z, y and x axes point, as (z, y, x) unit vectors
    frame: Frame | None = None  # of the origin and the directions, where the file names one
    is_rgb: bool = False  # the first three channels are red, green and blue
    reference_channel: int | None = None  # from 1, where the file marks one

    def __post_init__(self) -> None:
        object.__setattr__(self, "dtype", self.dtype.newbyteorder("="))
        channels, *sides = self.shape_czyx
        claim = f"The header claims {' x '.join(map(str, reversed(sides)))} voxels in {channels} channel(s)"
        if min(self.shape_czyx) < 1:
            raise InputError(f"{claim}, which is no image.", cause="unreadable")
        if self.dtype.kind not in "uif":
            raise InputError(f"Voxels of type {self.dtype} are not intensities.", cause="unsupported")
        if self.nbytes > MAX_BYTES or max(sides) > MAX_SIDE or channels > MAX_CHANNELS:
            raise TooLargeError(
                f"{claim} of {self.dtype}. The limits are {MAX_BYTES // 2**30} GiB, "
                f"{MAX_SIDE:,} voxels a side and {MAX_CHANNELS:,} channels."
            )

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape_czyx) * self.dtype.itemsize

    @property
    def voxel_size_um_zyx(self) -> Spacing | None:
        """None where the file states no size or no unit."""
        return self.spacing_zyx if self.has_unit and any(self.spacing_zyx) else None


@dataclass(frozen=True, eq=False)
class Volume:
    """`voxels` is (c, z, y, x) in native byte order. It is a strided view where the file interleaves channels."""

    header: Header
    voxels: Array
