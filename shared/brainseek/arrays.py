"""Named arrays, the one form in which spaces, descriptions, models and segments are stored."""

import io
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from brainseek.errors import ConflictError

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = Mapping[str, Array]

FORMAT_VERSION = 1
_VERSION_KEY = "format_version"


def pack(arrays: Arrays, *, compress: bool = False) -> bytes:
    buffer = io.BytesIO()
    save = np.savez_compressed if compress else np.savez
    save(buffer, allow_pickle=False, **{**arrays, _VERSION_KEY: np.array(FORMAT_VERSION)})
    return buffer.getvalue()


def unpack(packed: bytes) -> dict[str, Array]:
    with np.load(io.BytesIO(packed), allow_pickle=False) as archive:
        arrays = dict(archive)
    if (version := int(arrays.pop(_VERSION_KEY))) > FORMAT_VERSION:
        raise ConflictError(
            f"This data is stored in format {version}, and this BrainSeek reads up to {FORMAT_VERSION}. "
            "Upgrade BrainSeek.",
            cause="newer-format",
        )
    return arrays
