"""What the zarr library takes on trust: that chunks are where the metadata says, and are what it says."""

import bz2
import math
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from brainseek.errors import InputError
from brainseek.imaging.formats import body
from brainseek.imaging.formats.kinds import part_of

# Zarr 2 may name any codec of numcodecs, and one of those is pickle.
_CODECS = ("blosc", "zstd", "gzip", "zlib", "lz4", "bz2", "delta", "shuffle")
_UNSIZED: dict[str, Any] = {"zlib": zlib.decompressobj, "bz2": bz2.BZ2Decompressor}  # these state no size
_KEY = re.compile(r"(c[./])?\d+([./]\d+)*")


def check_chunks(array: Any, folder: Path) -> None:
    """A chunk that is not found reads as zeros, which is right only where the writer left out an empty one."""
    if array.metadata.zarr_format == 2:
        codecs = [codec.codec_id for codec in (*array.filters, *array.compressors)]
    else:
        codecs = [codec.to_dict()["name"].removeprefix("numcodecs.") for codec in array.compressors]
    if unknown := [name for name in codecs if name not in (*_CODECS, "crc32c")]:
        raise InputError(f"The Zarr codec {unknown[0]} is not supported. Save it with zstd.", cause="unsupported")
    size = math.prod(array.chunks) * array.dtype.itemsize
    body.check_chunk_size(size, array.nbytes)
    keys = list(_keys(folder))
    if not keys:
        raise InputError("The OME-Zarr folder has no chunks of voxels.", cause="missing-part")
    for key in keys:
        place = tuple(map(int, re.findall(r"\d+", key)))
        if len(place) != array.ndim or key != array.metadata.encode_chunk_key(place):
            raise ValueError(f"its chunk {key} is not named as its metadata says")
        if codecs and not array.shards:
            _check_chunk(folder / key, codecs[-1], size)


def _keys(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            path = Path(parent, name)
            key = path.relative_to(folder).as_posix()
            if path.is_symlink():
                part_of(folder, key)
            if _KEY.fullmatch(key) and not path.is_dir():
                yield key


def _check_chunk(chunk: Path, codec: str, size: int) -> None:
    """Codecs take the memory that a chunk says it needs, and Blosc reads as many bytes as it says it has."""
    with chunk.open("rb") as file:
        start = file.read(18)
        length = file.seek(-4, os.SEEK_END) + 4
        stated = {"blosc": start[4:8], "lz4": start[:4], "gzip": file.read()}.get(codec, b"")
    if codec == "zstd":
        flags = start[4]
        at = 5 + (not flags & 32) + (0, 1, 2, 4)[flags & 3]
        stated = start[at : at + (0, 2, 4, 8)[flags >> 6]]
    if codec == "blosc" and length < max(16, announced := int.from_bytes(start[12:16], "little")):
        raise body.truncated(length, announced)
    if codec in _UNSIZED and len(_UNSIZED[codec]().decompress(chunk.read_bytes(), size + 1)) > size:
        raise body.outgrown(size)
    if int.from_bytes(stated, "little") > size:
        raise body.outgrown(size)
