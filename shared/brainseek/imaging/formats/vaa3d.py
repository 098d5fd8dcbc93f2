"""Vaa3D's v3draw, and its packed form v3dpbd. Neither states a voxel size."""

import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from brainseek.arrays import Array
from brainseek.errors import InputError
from brainseek.imaging.formats import body
from brainseek.imaging.volume import Header

_MAGIC_BYTES = 24
_BYTE_ORDERS = {b"L": "<", b"B": ">"}
_TYPES = {1: "u1", 2: "u2", 4: "f4"}


@contextmanager
def open_image(path: Path) -> Iterator[body.Opened]:
    with path.open("rb") as file:
        is_packed = file.read(_MAGIC_BYTES).startswith(b"v3d")
        if not (order := _BYTE_ORDERS.get(file.read(1))):
            raise ValueError("its header gives no byte order")
        width, *sizes = struct.unpack(f"{order}h4H", file.read(10))
        if is_packed or math.prod(sizes) * width != body.bytes_left(file) or not all(sizes):
            file.seek(_MAGIC_BYTES + 3)  # only early versions wrote sizes of two bytes
            sizes = list(struct.unpack(f"{order}4i", file.read(16)))
        if width not in _TYPES or (is_packed and width > 1 and (width, order) != (2, "<")):
            raise InputError(f"The Vaa3D voxel type {width} is not supported. Save as v3draw.", cause="unsupported")
        x, y, z, channels = sizes
        dtype = np.dtype(order + _TYPES[width])
        header = Header((channels, z, y, x), dtype)

        def read_voxels() -> Array:
            if is_packed:
                from brainseek.imaging.formats.runs import read_difference_runs  # Numba is slow to import

                return read_difference_runs(file, header.nbytes, width).reshape(header.shape_czyx)
            return body.read_rest(file, header.nbytes, max(sizes)).view(dtype).reshape(header.shape_czyx)

        yield header, read_voxels
