"""NRRD, attached and detached. pynrrd parses the fields; the body is read here, several times faster."""

import bz2
import itertools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

import nrrd
import numpy as np

from brainseek.arrays import Array
from brainseek.errors import InputError
from brainseek.imaging.formats import body
from brainseek.imaging.formats.calibration import calibrated, micrometres_in, placed
from brainseek.imaging.formats.kinds import part_of, require_part
from brainseek.imaging.volume import MAX_SIDE, Frame, Header

Fields: TypeAlias = dict[str, Any]

_TYPES = {
    "i1": "signed char|int8(_t)?",
    "u1": "uchar|unsigned char|uint8(_t)?",
    "i2": "(signed )?short( int)?|int16(_t)?",
    "u2": "ushort|unsigned short( int)?|uint16(_t)?",
    "i4": "(signed )?int|int32(_t)?",
    "u4": "uint|unsigned int|uint32(_t)?",
    "i8": "longlong|(signed )?long long( int)?|int64(_t)?",
    "u8": "ulonglong|unsigned long long( int)?|uint64(_t)?",
    "f4": "float",
    "f8": "double",
}
_FRAMES: dict[str, Frame] = {
    "right-anterior-superior": "RAS",
    "ras": "RAS",
    "left-posterior-superior": "LPS",
    "lps": "LPS",
}
_SPATIAL_KINDS = ("domain", "space", "???", "none")
_SPELLINGS = {"datafile": "data file", "lineskip": "line skip", "byteskip": "byte skip"}


@contextmanager
def open_image(path: Path) -> Iterator[body.Opened]:
    with path.open("rb") as file:
        fields = _read_fields(file)
        shape = tuple(fields["sizes"][::-1].tolist())
        axes, dtype = _axes(fields), _dtype(fields)
        is_rgb = any(kind.lower().startswith("rgb") for kind in fields.get("kinds", ()))
        header = _located(Header(body.shape_czyx(shape, axes[::-1]), dtype, is_rgb=is_rgb), fields, axes)

        def read_voxels() -> Array:
            if "data file" in fields:
                data = _read_detached([require_part(part) for part in _parts(path, fields)], fields, header.nbytes)
            else:
                data = _read_body(file, fields, header.nbytes)
            return body.to_czyx(data.view(dtype).reshape(shape), axes[::-1])

        yield header, read_voxels


def parts_of(path: Path) -> list[Path]:
    with path.open("rb") as file:
        fields = _read_fields(file)
    return _parts(path, fields) if "data file" in fields else []


def _read_fields(file: IO[bytes]) -> Fields:
    """Lines reach pynrrd as text, since it drops bytes that are not ASCII and so reads "µm" as "m"."""
    texts = map(str.strip, body.header_lines(file))
    # An empty line ends a header that has voxels after it. In one that has none, it is only a gap.
    lines = list(filter(None, texts) if file.name.lower().endswith(".nhdr") else itertools.takewhile(bool, texts))
    end = next((i + 1 for i, text in enumerate(lines) if re.match("data ?file: *LIST", text)), len(lines))
    # Free key:=value pairs may repeat, which pynrrd refuses.
    known = [text for text in lines[:end] if not re.match("[^:]*:=", text)]
    fields = {_SPELLINGS.get(name, name): value for name, value in nrrd.read_header(known).items()}
    if missing := [name for name in ("type", "dimension", "sizes", "encoding") if name not in fields]:
        raise ValueError(f"its header has no {missing[0]!r}")
    if len(fields["sizes"]) != fields["dimension"]:
        raise ValueError("its 'sizes' do not match its 'dimension'")
    return fields | {"listed": lines[end:], "encoding": fields["encoding"].lower()}


def _dtype(fields: Fields) -> np.dtype[Any]:
    code = next((code for code, names in _TYPES.items() if re.fullmatch(names, fields["type"].lower())), None)
    if code is None:
        raise InputError(f"The NRRD type {fields['type']!r} is not a number.", cause="unsupported")
    if code.endswith("1") or fields["encoding"] in ("ascii", "text", "txt"):
        return np.dtype(code)
    if fields.get("endian") not in ("little", "big"):
        raise ValueError("its header has no 'endian'")
    return np.dtype(code).newbyteorder(fields["endian"])


def _axes(fields: Fields) -> str:
    """A letter for each axis, fastest first: "-" for one of length 1 that means nothing."""
    sizes = fields["sizes"].tolist()
    spatial = list(range(len(sizes)))
    if "space directions" in fields:
        spatial = [i for i in spatial if not np.isnan(fields["space directions"][i]).all()]
    elif "kinds" in fields:
        spatial = [i for i in spatial if fields["kinds"][i].lower() in _SPATIAL_KINDS]
    if len(spatial) > 3 and "spacings" in fields:
        spatial = [i for i in spatial if not np.isnan(fields["spacings"][i])] or spatial
    if len(spatial) == 4 and sizes[0] <= 4 < sizes[3]:  # unmarked, but no image is that narrow
        spatial = spatial[1:]
    letters = dict(zip(spatial, "xyz", strict=False))
    axes = "".join(letters.get(i, "c" if size != 1 else "-") for i, size in enumerate(sizes))
    if axes.count("c") > 1:
        raise body.extra_axes()
    return axes


def _located(header: Header, fields: Fields, axes: str) -> Header:
    spatial = [axes.index(axis) for axis in "xyz" if axis in axes]
    absent = [None] * (3 - len(spatial))
    if "space directions" in fields:
        steps = np.array([fields["space directions"][i] for i in spatial], float)[:, :3]
        units = fields.get("space units", [])
    elif "spacings" in fields:
        steps = np.diag(fields["spacings"][spatial])
        units = [fields["units"][i] for i in spatial] if "units" in fields else fields.get("space units", [])
    else:
        return header
    units = [*units, None, None, None][:3]
    header = calibrated(header, [*absent, *np.linalg.norm(np.nan_to_num(steps), axis=1)[::-1]], units[::-1])
    if steps.shape != (3, 3):
        return header
    factors = np.array([micrometres_in(unit) or micrometres_in(units[0]) or 1 for unit in units])
    origin = fields["space origin"][:3] * factors if "space origin" in fields else None
    return placed(header, steps * factors, origin, _FRAMES.get(fields.get("space", "").lower()))


def _parts(path: Path, fields: Fields) -> list[Path]:
    names = [fields["data file"]]
    if re.fullmatch(r"LIST( \d)?", names[0]):
        names = fields["listed"]
    elif series := re.fullmatch(r"([^%]*%\d{0,2}d[^%]*) (-?\d+) (-?\d+) (-?\d+)( \d)?", names[0]):
        first, last, step = map(int, series.group(2, 3, 4))
        names = [series[1] % number for number in range(first, last + (1 if step > 0 else -1), step)[: MAX_SIDE + 1]]
    if not 0 < len(names) <= MAX_SIDE:
        raise ValueError(f"its header must name 1 to {MAX_SIDE:,} data files")
    return [part_of(path.parent, name) for name in names]


def _read_detached(parts: list[Path], fields: Fields, size: int) -> Array:
    if len(parts) == 1:
        with parts[0].open("rb") as file:
            return _read_body(file, fields, size)
    data = np.empty(size, np.uint8)
    for part, piece in zip(parts, np.split(data, len(parts)), strict=True):
        piece[:] = _read_detached([part], fields, piece.size)
    return data


def _read_body(file: IO[bytes], fields: Fields, size: int) -> Array:
    for _ in range(fields.get("line skip", 0)):
        if not file.readline(body.MAX_HEADER_BYTES):
            raise body.truncated(0, size)
    skip, encoding = fields.get("byte skip", 0), fields["encoding"]
    if encoding == "raw":
        if not skip:  # with a skip, the voxels lie within a file of another kind
            return body.read_rest(file, size, fields["sizes"].max())
        file.seek(max(0, body.bytes_left(file) - size if skip == -1 else skip), os.SEEK_CUR)
        return body.read_raw(file, size)
    if skip == -1 and encoding in ("gzip", "gz"):
        start = file.tell()
        file.seek(-4, os.SEEK_END)
        skip = (int.from_bytes(file.read(4), "little") - size) % 2**32
        file.seek(start)
    if not 0 <= skip <= body.MAX_HEADER_BYTES:
        raise ValueError(f"it has a 'byte skip' of {skip}")
    match encoding:
        case "gzip" | "gz":
            return body.read_gzip(file, skip + size)[skip:]
        case "bzip2" | "bz2":
            with bz2.BZ2File(file) as stream:
                return body.read_stream(stream, skip + size)[skip:]
        case "ascii" | "text" | "txt":
            file.seek(skip, os.SEEK_CUR)
            dtype = _dtype(fields)
            return body.read_text(file, size // dtype.itemsize, dtype).view(np.uint8)
        case "hex":
            file.seek(skip, os.SEEK_CUR)
            return np.frombuffer(bytearray.fromhex(file.read(4 * size + 2).decode()), np.uint8)
    raise InputError(f"The NRRD encoding {encoding!r} is not supported. Save it raw or as gzip.", cause="unsupported")
