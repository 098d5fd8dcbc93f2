"""The run-length codes of Amira and Vaa3D. Each kernel checks a run against both buffers before it touches them."""

from typing import IO

import numpy as np
from numba import njit

from brainseek.arrays import Array
from brainseek.imaging.formats import body

_BEST_RATIO = 64
_WORST_RATIO = 2


def read_byte_runs(file: IO[bytes], size: int) -> Array:
    """Amira's HxByteRLE."""
    packed = body.read_packed(file, size, best_ratio=_BEST_RATIO, worst_ratio=_WORST_RATIO)
    data = np.empty(size, np.uint8)
    body.check_filled(_unpack_byte_runs(packed, data), size)
    return data


def read_difference_runs(file: IO[bytes], size: int, width: int) -> Array:
    """Vaa3D's PBD, for little-endian voxels of `width` bytes."""
    packed = body.read_packed(file, size, best_ratio=_BEST_RATIO, worst_ratio=_WORST_RATIO)
    voxels = np.empty(size // width, f"u{width}")
    body.check_filled(_unpack_difference_runs(packed, voxels) * width, size)
    return voxels


@njit(cache=True, nogil=True)
def _unpack_byte_runs(packed: Array, data: Array) -> int:
    """Returns how many bytes the runs make, up to the first that does not fit."""
    read = filled = 0
    while filled < len(data) and read < len(packed):
        is_literal, count = packed[read] > 127, packed[read] & 127
        end = read + 1 + (count if is_literal else 1)
        if end > len(packed):
            break
        if filled + count > len(data):
            return filled + count
        run = data[filled : filled + count]
        if is_literal:
            literals = packed[read + 1 : end]
            for i in range(count):
                run[i] = literals[i]
        else:
            run[:] = packed[read + 1]
        read, filled = end, filled + count
    return filled


@njit(cache=True, nogil=True)
def _unpack_difference_runs(packed: Array, voxels: Array) -> int:
    """A code announces literal voxels, small steps from the last voxel, or repeats of one. Returns the voxels made."""
    width = voxels.itemsize
    first_step, first_repeat = (33, 128) if width == 1 else (32, 223)
    read = filled = value = bits = 0
    while read < len(packed):
        code = packed[read]
        read += 1
        if code < first_step:
            count, length = code + 1, (code + 1) * width
        elif code < first_repeat:
            first, bits = (33, 2) if width == 1 else (32, 3) if code < 80 else (80, 4) if code < 183 else (183, 5)
            count = code - first + 1
            length = (count * bits + 7) // 8
        else:
            count, length = code - first_repeat + 1, width
        if read + length > len(packed):
            break
        if filled + count > len(voxels):
            return filled + count
        source, run = packed[read : read + length], voxels[filled : filled + count]
        if code < first_step:
            for i in range(count):
                run[i] = source[i] if width == 1 else source[2 * i] | source[2 * i + 1] << 8
        elif code >= first_repeat:
            run[:] = source[0] if width == 1 else source[0] | source[1] << 8
        elif width == 1:  # from the low bits up: 0, 1, 2, -1
            for i in range(count):
                value += (((source[i >> 2] >> 2 * (i & 3)) + 1) & 3) - 1
                run[i] = value
        else:  # from the high bits down: 0 up to `half`, then from -1 downwards
            half = 1 << (bits - 1)
            for i in range(count):
                byte, bit = bits * i >> 3, bits * i & 7
                step = (source[byte] << 8 | source[min(byte + 1, length - 1)]) >> (16 - bits - bit) & (2 * half - 1)
                value += step if step <= half else half - step
                run[i] = value
        read, filled, value = read + length, filled + count, run[-1]
    return filled
