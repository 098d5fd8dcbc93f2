"""Figures by which a user can tell that a file was read as another program reads it."""

import math
from typing import Any

import numpy as np

from brainseek.arrays import Array
from brainseek.imaging.volume import Volume


def describe(volume: Volume) -> dict[str, Any]:
    header = volume.header
    sums, maxima, places = zip(*map(_measure, volume.voxels), strict=True)
    return {
        "shape_czyx": list(header.shape_czyx),
        "dtype": header.dtype.name,
        "voxel_size_um_zyx": list(header.voxel_size_um_zyx) if header.voxel_size_um_zyx else None,
        "reference_channel": header.reference_channel,
        "sum": list(sums),
        "max": list(maxima),
        "first_max_zyx": list(places),
    }


def _measure(channel: Array) -> tuple[float | None, float | None, list[int]]:
    """Sum, maximum and its first place. NaN marks voxels without a value, and JSON has no infinity."""
    if channel.dtype.kind == "f":
        channel = np.where(np.isnan(channel), -np.inf, channel)
        total = channel.sum(dtype=np.float64, where=channel > -np.inf).item()
    else:
        total = channel.sum(dtype=object if channel.itemsize == 8 else np.int64)
        total = int(total)
    place = np.unravel_index(channel.argmax(), channel.shape)
    total, maximum = (value if math.isfinite(value) else None for value in (total, channel[place].item()))
    return total, maximum, [int(index) for index in place]
