"""What the zarr library takes on trust: that chunks are where the metadata says, and of a sane size and number."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.formats import body
from brainseek.imaging.formats.kinds import part_of

MAX_CHUNKS = 2**18  # the library makes a task of 2 kB for each, whether it is stored or not
_KEY = re.compile(r"(c[./])?\d+([./]\d+)*")


def chunk_bytes(array: Any, chunk_shape: Sequence[int]) -> int:
    """The unpacked size of a chunk of this shape, once it is known to suit the array."""
    count = math.prod(math.ceil(side / step) for side, step in zip(array.shape, chunk_shape, strict=True))
    if count > MAX_CHUNKS:
        raise TooLargeError(f"The image has {count:,} chunks, and the limit is {MAX_CHUNKS:,}. Save larger ones.")
    size = math.prod(chunk_shape) * array.dtype.itemsize
    body.check_chunk_size(size, array.nbytes)
    return size


def check_chunk_files(array: Any, folder: Path) -> None:
    """A chunk that is not found reads as zeros, which is right only where the writer left out an empty one."""
    keys = list(_keys(folder))
    if not keys:
        raise InputError("The OME-Zarr folder has no chunks of voxels.", cause="missing-part")
    for key in keys:
        place = tuple(map(int, re.findall(r"\d+", key)))
        if len(place) != array.ndim or key != array.metadata.encode_chunk_key(place):
            raise ValueError(f"its chunk {key} is not named as its metadata says")
        if not (length := (folder / key).stat().st_size):  # an empty shard would read as zeros too
            raise EOFError(f"its chunk {key} is empty")
        body.check_chunk_size(length, array.nbytes)


def _keys(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            path = Path(parent, name)
            key = path.relative_to(folder).as_posix()
            if path.is_symlink():
                part_of(folder, key)
            if _KEY.fullmatch(key) and not path.is_dir():
                yield key
