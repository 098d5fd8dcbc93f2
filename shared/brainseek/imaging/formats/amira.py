"""AmiraMesh and Avizo lattices: raw, ASCII, HxZip and HxByteRLE."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np

from brainseek.arrays import Array
from brainseek.errors import InputError
from brainseek.imaging.formats import body
from brainseek.imaging.formats.calibration import calibrated
from brainseek.imaging.volume import Header

_TYPES = {
    "byte": "u1",
    "ubyte": "u1",
    "sbyte": "i1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "int64": "i8",
    "uint64": "u8",
    "float": "f4",
    "double": "f8",
}
_SIZES = re.compile(r"^[ \t]*define[ \t]+Lattice((?:[ \t]+\d+){2,3})", re.MULTILINE)
_FIELD = re.compile(
    r"^[ \t]*Lattice\s*\{\s*(?P<type>\w+)(?:\[(?P<channels>\d+)\])?[^{}]*\}[ \t=]*(?P<section>@\d+)"
    r"(?:[ \t]*\(\s*(?P<encoding>\w+))?",
    re.MULTILINE,
)
_TOKEN = re.compile(r'"(?:[^"\n]*)"|#.*|[{},\n]|[^\s{},"]+')
_DEEPEST_BLOCK = 64
# A lattice that was never calibrated gets a box of about one unit. No specimen is that small in micrometres.
_SMALLEST_SPECIMEN_UM = 5


@contextmanager
def open_image(path: Path) -> Iterator[body.Opened]:
    with path.open("rb") as file:
        text, section = _read_header(file)
        sizes, field, parameters = _SIZES.search(text), _FIELD.search(text), _parameters(text)
        if not sizes or not field:
            content = " ".join(parameters.get(("ContentType",), ["points, lines or a surface"]))
            raise InputError(f"This AmiraMesh file is no image: it has no lattice, but {content}.", cause="unsupported")
        if not section:
            raise EOFError("it ends within its header")
        if (
            field["type"] not in _TYPES
            or field["section"] != section
            or parameters.get(("CoordType",), ["uniform"]) != ["uniform"]
        ):
            message = "This AmiraMesh lattice is not a uniform one of numbers. Resample it in Amira, and save it again."
            raise InputError(message, cause="unsupported")
        encoding = text.partition("\n")[0]
        dtype = np.dtype(_TYPES[field["type"]]).newbyteorder("<" if "LITTLE-ENDIAN" in encoding else ">")
        x, y, z = [*map(int, sizes[1].split()), 1][:3]
        channels = int(field["channels"] or 1)
        header = _located(Header((channels, z, y, x), dtype), parameters)

        def read_voxels() -> Array:
            if "ASCII" in encoding:
                numbers = body.read_text(file, math.prod(header.shape_czyx), header.dtype)
            else:
                numbers = _read_binary(file, field["encoding"], header.nbytes).view(dtype)
            return body.to_czyx(numbers.reshape(z, y, x, channels), "zyxc")

        yield header, read_voxels


def read_materials(path: Path) -> list[tuple[str, int | None]]:
    """A label field's materials in their order, each with its Id if it has one."""
    with path.open("rb") as file:
        parameters = _parameters(_read_header(file)[0])
    materials = []
    for place in parameters:
        if len(place) == 2 and place[0] == "Materials":
            name = " ".join(parameters.get((*place, "Name"), ())) or place[1]
            number = "".join(parameters.get((*place, "Id"), ()))
            materials.append((name, int(number) if re.fullmatch("[0-9]{1,18}", number) else None))
    return materials


def _read_header(file: IO[bytes]) -> tuple[str, str | None]:
    """The text before the first data section, and that section's mark."""
    lines: list[str] = []
    for line in body.header_lines(file):
        if mark := re.match(r"@\d+", line):
            return "\n".join(lines), mark[0]
        lines.append(line)
    return "\n".join(lines), None


def _parameters(text: str) -> dict[tuple[str, ...], list[str]]:
    """The words of each entry and block, by its path below `Parameters`. Commas are optional, as is a value."""
    entries: dict[tuple[str, ...], list[str]] = {}
    blocks: list[str] = []
    words: list[str] = []
    name = ""  # of the last entry, since a block's brace may stand on the next line
    for token in _TOKEN.findall(text):
        if token not in ("{", "}", ",", "\n"):
            words += [] if token.startswith("#") else [token.strip('"')]
            continue
        if words:
            name = " ".join(words) if token == "{" else words[0]
            if blocks[:1] == ["Parameters"]:
                entries[*blocks[1:], name] = words[1:]
        words = []
        if token == "{":
            blocks.append(name)
            if len(blocks) > _DEEPEST_BLOCK:
                raise ValueError("its braces are never closed")
        elif token == "}":
            del blocks[-1:]
    return entries


def _located(header: Header, parameters: dict[tuple[str, ...], list[str]]) -> Header:
    """The bounding box spans the centres of the outermost voxels. Fly labs state no unit, and mean micrometres."""
    if not (box := parameters.get(("BoundingBox",))):
        return header
    low, high = np.array(box, float).reshape(3, 2)[::-1].T
    steps = np.subtract(header.shape_czyx[1:], 1)
    usual = "um" if np.abs(high - low).max() >= _SMALLEST_SPECIMEN_UM else None
    unit = " ".join(parameters.get(("Units", "Coordinates"), ())) or usual
    spacing = [abs(length) / count if count else None for length, count in zip(high - low, steps, strict=True)]
    z, y, x = map(tuple, np.diag(np.where(high < low, -1.0, 1.0)).tolist())
    return replace(calibrated(header, spacing, [unit] * 3, origin_zyx=low), directions=(z, y, x))


def _read_binary(file: IO[bytes], encoding: str | None, size: int) -> Array:
    match encoding:
        case None:
            voxels = body.read_raw(file, size)
            if file.read(64).strip()[:1] not in (b"", b"@", b"#"):
                raise body.outgrown(size)
            return voxels
        case "HxZip":
            return body.read_zlib(file, size)
        case "HxByteRLE":
            from brainseek.imaging.formats.runs import read_byte_runs  # Numba is slow to import

            return read_byte_runs(file, size)
    raise InputError(f"The AmiraMesh encoding {encoding} is not supported. Save it as HxZip.", cause="unsupported")
