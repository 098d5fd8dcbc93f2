"""What the readers share in getting from bytes to voxels. Nothing here takes more memory than the header claims."""

import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, TypeAlias

import imagecodecs
import numpy as np

from brainseek.arrays import Array
from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.volume import Header

# A header, and a function that reads its (c, z, y, x) voxels in either byte order.
Opened: TypeAlias = tuple[Header, Callable[[], Array]]

MAX_HEADER_BYTES = 16 * 2**20
_CHUNK_BYTES = 2**20
_LINE_END_BYTES = 2
_GENEROUS_TILE_BYTES = 2**28


def truncated(found: int, expected: int) -> InputError:
    message = f"The file is truncated: it holds {found:,} of the {expected:,} bytes that its header announces."
    return InputError(message, cause="truncated")


def outgrown(expected: int) -> InputError:
    return TooLargeError(f"The file holds more than the {expected:,} bytes of voxels that its header announces.")


def extra_axes(found: str = "") -> InputError:
    message = f"The file has more axes than x, y, z and channel{found}. Save one time point or position."
    return InputError(message, cause="unsupported")


def check_filled(found: int, expected: int) -> None:
    if found != expected:
        raise outgrown(expected) if found > expected else truncated(found, expected)


def check_chunk_size(size: int, image_size: int) -> None:
    if size > max(_GENEROUS_TILE_BYTES, 8 * image_size):
        raise TooLargeError(f"The header claims tiles or chunks of {size:,} bytes, far more than the whole image.")


def check_header_length(length: int) -> None:
    if length > MAX_HEADER_BYTES:
        raise TooLargeError(f"The header is longer than {MAX_HEADER_BYTES // 2**20} MiB.")


def header_lines(file: IO[bytes]) -> Iterator[str]:
    """Lines without their ends, for as long as they are asked for."""
    length = 0
    while line := file.readline(MAX_HEADER_BYTES + 1):
        check_header_length(length := length + len(line))
        yield line.rstrip(b"\r\n").decode("utf-8-sig", "replace")


def bytes_left(file: IO[bytes]) -> int:
    return max(0, os.fstat(file.fileno()).st_size - file.tell())


def read_raw(file: IO[bytes], size: int) -> Array:
    """The next `size` bytes of a file on disk."""
    if (left := bytes_left(file)) < size:
        raise truncated(left, size)
    data = np.empty(size, np.uint8)
    if (found := file.readinto(data)) < size:  # type: ignore[attr-defined]
        raise truncated(found, size)
    return data


def read_rest(file: IO[bytes], size: int, longest_side: int) -> Array:
    """`size` bytes that end a file. More may follow, unless a wrong size in the header would explain them."""
    if bytes_left(file) - size >= max(_LINE_END_BYTES + 1, size // longest_side):
        raise outgrown(size)
    return read_raw(file, size)


def read_stream(stream: io.BufferedIOBase, size: int) -> Array:
    """All of a decompressing stream, which must hold exactly `size` bytes."""
    data = np.empty(size, np.uint8)
    filled = 0
    while filled < size:
        if not (count := stream.readinto(data[filled : filled + _CHUNK_BYTES].data)):
            raise truncated(filled, size)
        filled += count
    if stream.read(1):
        raise outgrown(size)
    return data


def read_gzip(file: IO[bytes], size: int) -> Array:
    """The rest of a file, which must unpack to `size` bytes."""
    start = file.tell()
    packed = read_packed(file, size)
    with suppress(imagecodecs.GzipError, ValueError):
        data = np.empty(size, np.uint8)
        # The last four bytes give the last member's size, so they show whether there is only one.
        if packed[-4:].tobytes() == size.to_bytes(8, "little")[:4] and _fills(imagecodecs.gzip_decode, packed, data):
            return data
    # libdeflate is fast, but it stops after one member and cannot say what is wrong.
    del packed
    file.seek(start)
    with gzip.GzipFile(fileobj=file) as stream:
        return read_stream(stream, size)


def read_zlib(file: IO[bytes], size: int) -> Array:
    """The zlib stream that starts here, which must unpack to `size` bytes."""
    packed, data = read_packed(file, size), np.empty(size, np.uint8)
    with suppress(imagecodecs.DeflateError):
        if _fills(imagecodecs.deflate_decode, packed, data):
            return data
    # Some writers end the stream without its last block, which only zlib itself forgives.
    stream, filled = zlib.decompressobj(), 0
    for start in range(0, len(packed), _CHUNK_BYTES):
        piece = stream.decompress(packed[start : start + _CHUNK_BYTES].data, size + 1 - filled)
        if filled + len(piece) > size:
            raise outgrown(size)
        data[filled : filled + len(piece)] = np.frombuffer(piece, np.uint8)
        filled += len(piece)
    check_filled(filled, size)
    return data


def read_text(file: IO[bytes], count: int, dtype: np.dtype[np.generic]) -> Array:
    """Numbers written out, up to the end of the file or the `@` of a next section."""
    text = file.read(64 * count + _CHUNK_BYTES).partition(b"@")[0].replace(b",", b" ")
    numbers = np.fromstring(text.strip(), dtype, sep=" ")
    if numbers.size != count:
        message = f"The file holds {numbers.size:,} numbers, and its header announces {count:,}."
        raise InputError(message, cause="truncated" if numbers.size < count else "unreadable")
    return numbers


def to_czyx(voxels: Array, axes: str) -> Array:
    """A (c, z, y, x) view of an array whose `axes` are some of those letters, and others of length 1."""
    kept = [axis for axis in axes if axis in "czyx"]
    missing = [axis for axis in "czyx" if axis not in kept]
    sizes = [size for axis, size in zip(axes, voxels.shape, strict=True) if axis in kept]
    return voxels.reshape([1] * len(missing) + sizes).transpose([(missing + kept).index(axis) for axis in "czyx"])


def shape_czyx(shape: tuple[int, ...], axes: str) -> tuple[int, int, int, int]:
    sizes = dict(zip(axes, map(int, shape), strict=True))
    return sizes.get("c", 1), sizes.get("z", 1), sizes.get("y", 1), sizes.get("x", 1)


def read_packed(file: IO[bytes], size: int, *, best_ratio: int = 1032, worst_ratio: float = 1.25) -> Array:
    """As much of the file as can go into `size` bytes. The ratios are those of its code, by default deflate."""
    left = bytes_left(file)
    if left * best_ratio < size:
        message = f"The file is truncated: {left:,} bytes cannot unpack to the {size:,} that its header announces."
        raise InputError(message, cause="truncated")
    return read_raw(file, min(left, int(size * worst_ratio) + _CHUNK_BYTES))


def _fills(decode: Callable[..., Any], packed: Array, data: Array) -> bool:
    return len(decode(packed, out=data)) == len(data)
