"""NIfTI 1 and 2, in one file or as .hdr and .img. nibabel parses the header; the body is read here, faster."""

import gzip
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header

from brainseek.arrays import Array
from brainseek.errors import InputError
from brainseek.imaging.formats import body
from brainseek.imaging.formats.calibration import calibrated, micrometres_in, placed
from brainseek.imaging.formats.kinds import part_of, require_part
from brainseek.imaging.volume import Header

_GZIP = b"\x1f\x8b"
_UNITS = {1: "m", 2: "mm", 3: "um"}


@contextmanager
def open_image(path: Path) -> Iterator[body.Opened]:
    fields = _read_fields(path)
    stored = fields.get_data_dtype()
    sample = stored[0] if stored.names else stored
    sizes = [*fields.get_data_shape(), 1, 1]
    x, y, z, *further = (*sizes, len(stored.names or "-"))
    if sum(size != 1 for size in further) > 1:
        raise body.extra_axes()
    slope, intercept = fields.get_slope_inter()
    is_scaled = not stored.names and slope is not None and (slope, intercept) != (1, 0)
    channels = math.prod(further)
    header = Header((channels, z, y, x), np.dtype(np.float64) if is_scaled else sample, is_rgb=bool(stored.names))

    def read_voxels() -> Array:
        data = _read_body(path, fields, math.prod(header.shape_czyx) * sample.itemsize, max(sizes)).view(sample)
        if is_scaled:
            data = np.multiply(data, slope, dtype=np.float64)
            data += intercept
        return body.to_czyx(data.reshape(z, y, x, channels), "zyxc") if stored.names else data.reshape(-1, z, y, x)

    yield _located(header, fields), read_voxels


def parts_of(path: Path) -> list[Path]:
    if _read_fields(path)["magic"].item().startswith(b"n+"):
        return []
    plain, packed = (part_of(path.parent, path.stem + suffix) for suffix in (".img", ".img.gz"))
    return [packed if packed.is_file() and not plain.is_file() else plain]


def _read_fields(path: Path) -> Any:
    with gzip.open(path) if _is_gzip(path) else path.open("rb") as file:
        start = file.read(Nifti2Header.sizeof_hdr)
    if start[344:348] in (b"n+1\0", b"ni1\0"):
        return Nifti1Header(start[: Nifti1Header.sizeof_hdr], check=False)
    if start[4:8] in (b"n+2\0", b"ni2\0"):
        return Nifti2Header(start, check=False)
    raise InputError("This gzip file holds no NIfTI image. If it holds another, unpack it.", cause="unsupported")


def _is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_GZIP)) == _GZIP


def _read_body(path: Path, fields: Any, size: int, longest_side: int) -> Array:
    offset = fields.get_data_offset()
    if parts := parts_of(path):
        path = require_part(parts[0])
    else:
        offset = max(offset, fields.single_vox_offset)  # some writers leave it at 0
    if not 0 <= offset <= body.MAX_HEADER_BYTES:
        raise ValueError(f"its voxels are said to begin at byte {offset:,}")
    with path.open("rb") as file:
        if path.suffix == ".gz" if parts else _is_gzip(path):
            return body.read_gzip(file, offset + size)[offset:]
        file.seek(offset)
        return body.read_rest(file, size, longest_side)


def _located(header: Header, fields: Any) -> Header:
    unit = _UNITS.get(int(fields["xyzt_units"]) & 7)
    spacing = np.abs(fields["pixdim"][1:4], dtype=float)
    affine = fields.get_sform() if fields["sform_code"] > 0 else None
    if affine is None and fields["qform_code"] > 0:
        fields["pixdim"][:4] = -1 if fields["pixdim"][0] < 0 else 1, *spacing  # nibabel refuses what others forgive
        affine = fields.get_qform()
    if affine is not None:
        steps, origin = affine[:3, :3].T, affine[:3, 3]
        lengths = np.linalg.norm(steps, axis=1)
        spacing = np.where(np.isclose(lengths, spacing, rtol=1e-4) | (lengths == 0), spacing, lengths)
        factor = micrometres_in(unit) or 1
        header = placed(header, steps * factor, origin * factor, "RAS")
    spacing[fields["dim"][0] :] = 0
    return replace(calibrated(header, spacing[::-1], [unit] * 3), unit_is_doubtful=unit == "mm")
