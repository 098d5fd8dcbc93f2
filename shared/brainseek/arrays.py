"""Named arrays, the one form in which spaces, descriptions, models and segments are stored."""

import io
import zipfile
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from brainseek.errors import ConflictError

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = Mapping[str, Array]

FORMAT_VERSION = 1
_VERSION_KEY = "format_version"


def read_only(array: Array) -> Array:
    """Numba compiles a kernel once for arrays that can be written to, and again for mapped ones, which cannot."""
    view = array.view()
    view.flags.writeable = False
    return view


def pack(arrays: Arrays, *, compress: bool = False) -> bytes:
    """An .npz file. NumPy's own compression takes four times as long, to save a few percent."""
    kind = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", kind, compresslevel=1) as archive:
        for name, array in {**arrays, _VERSION_KEY: np.array(FORMAT_VERSION)}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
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
