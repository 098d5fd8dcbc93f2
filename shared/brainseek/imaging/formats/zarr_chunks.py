"""What the zarr library takes on trust: that chunks are where the metadata says, and are what it says."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.formats import body
from brainseek.imaging.formats.kinds import part_of

# Zarr 2 may name any codec of numcodecs, and one of those is pickle.
_CODECS = ("blosc", "zstd", "gzip", "zlib", "lz4", "bz2", "delta", "shuffle")
_KEY = re.compile(r"(c[./])?\d+([./]\d+)*")
_GENEROUS_CHUNK_BYTES = 2**28


def check_chunks(array: Any, folder: Path) -> None:
    """A chunk that is not found reads as zeros, which is right only where the writer left out an empty one."""
    is_version_2 = array.metadata.zarr_format == 2
    if is_version_2:
        codecs = [codec.codec_id for codec in (*array.filters, *array.compressors)]
    else:
        codecs = [codec.to_dict()["name"].removeprefix("numcodecs.") for codec in array.compressors]
    if unknown := [name for name in codecs if name not in (*_CODECS, "crc32c")]:
        raise InputError(f"The Zarr codec {unknown[0]} is not supported. Save it with zstd.", cause="unsupported")
    size = math.prod(array.chunks) * array.dtype.itemsize
    if size > max(_GENEROUS_CHUNK_BYTES, 8 * array.nbytes):
        raise TooLargeError(f"The chunks of {size:,} bytes are far larger than the image.")
    keys = list(_keys(folder))
    if not keys:
        raise InputError("The OME-Zarr folder has no chunks of voxels.", cause="missing-part")
    for key in keys:
        place = tuple(map(int, re.findall(r"\d+", key)))
        if len(place) != array.ndim or key != array.metadata.encode_chunk_key(place):
            raise ValueError(f"its chunk {key} is not named as its metadata says")
        if codecs and not array.shards and _stated_size(folder / key, codecs[-1]) > size:
            raise body.outgrown(size)


def _keys(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            path = Path(parent, name)
            key = path.relative_to(folder).as_posix()
            if path.is_symlink():
                part_of(folder, key)
            if _KEY.fullmatch(key) and not path.is_dir():
                yield key


def _stated_size(chunk: Path, codec: str) -> int:
    """What the chunk says that it unpacks to, and so the memory that its codec takes. 0 where it does not say."""
    with chunk.open("rb") as file:
        start = file.read(18)
        file.seek(-4, os.SEEK_END)
        end = file.read()
    if codec == "zstd" and len(start) > 4:
        flags = start[4]
        at = 5 + (not flags & 32) + (0, 1, 2, 4)[flags & 3]
        return int.from_bytes(start[at : at + (0, 2, 4, 8)[flags >> 6]], "little")
    return int.from_bytes({"blosc": start[4:8], "lz4": start[:4], "gzip": end}.get(codec, b""), "little")
