"""Units, directions and channel names, as files spell them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from brainseek.arrays import Array
from brainseek.imaging.volume import Frame, Header

_MICROMETRES_IN = {
    r"(u|µ|μ|Âµ|\\u00b5|\\u03bc|\ufffd)m|microns?|micromet(er|re)s?": 1.0,
    r"nm|nanomet(er|re)s?": 1e-3,
    r"mm|millimet(er|re)s?": 1e3,
    r"cm|centimet(er|re)s?": 1e4,
    r"m|met(er|re)s?": 1e6,
    r"å|\\u00c5|angstroms?": 1e-4,
    r"pm|picomet(er|re)s?": 1e-6,
}
_REFERENCE_STAIN = re.compile(r"(?<![a-z0-9])(reference|ref|nc82|brp|bruchpilot|d?n-?cad(herin)?)(?![a-z])", re.I)


def micrometres_in(unit: object) -> float | None:
    """None for what is no length in a specimen, such as pixels or a printer's inches."""
    name = str(unit).strip()
    return next((um for pattern, um in _MICROMETRES_IN.items() if re.fullmatch(pattern, name, re.IGNORECASE)), None)


def calibrated(
    header: Header,
    spacing_zyx: Iterable[float | None],
    units_zyx: Iterable[object],
    *,
    origin_zyx: ArrayLike | None = None,
) -> Header:
    """`header` with this spacing, and this origin if one is given.

    An axis without a unit takes that of the next faster one.
    """
    z, y, x = (micrometres_in(unit) for unit in units_zyx)
    factors = (z or y or x or 1, y or x or 1, x or y or z or 1)
    dz, dy, dx = (
        float(size) * factor if size is not None and 1e-9 < float(size) * factor < 1e9 else None
        for size, factor in zip(spacing_zyx, factors, strict=True)
    )
    if origin_zyx is not None and np.isfinite(origin := np.multiply(origin_zyx, factors)).all():
        header = replace(header, origin_zyx=tuple(origin.tolist()))
    return replace(header, spacing_zyx=(dz, dy, dx), has_unit=bool(z or y or x))


def placed(header: Header, steps_xyz: Array, origin_xyz: Array | None, frame: Frame | None = None) -> Header:
    """`header` with the position of its voxels. Row i of `steps_xyz` leads to the next voxel along x, y or z.

    `frame` is the one that the file names. RAS and LPS differ in the signs of x and y, and converters
    change between them. Both become one frame: that in which a fly template has positive coordinates, and
    RAS for a head, which lies about the origin.
    """
    lengths = np.linalg.norm(steps_xyz, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        return header
    if origin_xyz is not None and not np.isfinite(origin_xyz).all():
        origin_xyz = None
    sizes = np.array(header.shape_czyx[:0:-1])
    centre = (0 if origin_xyz is None else origin_xyz) + (sizes - 1) / 2 @ steps_xyz
    margin = sizes @ np.abs(steps_xyz) / 4
    is_negative, is_centred = (centre < -margin)[:2].all(), (np.abs(centre) < margin)[:2].all()
    signs = np.ones(3)
    if (frame and is_negative) or (frame == "LPS" and is_centred):
        signs[:2], frame = -1, "RAS" if frame == "LPS" else "LPS"
    z, y, x = map(tuple, (steps_xyz / lengths * signs)[::-1, ::-1].tolist())
    origin = None if origin_xyz is None else tuple((origin_xyz * signs + 0.0)[::-1].tolist())
    return replace(header, directions=(z, y, x), origin_zyx=origin, frame=frame)


def reference_among(channel_names: Sequence[object], header: Header) -> int | None:
    """The one channel, from 1, that is named for a neuropil counterstain."""
    found = [number for number, name in enumerate(channel_names, 1) if _REFERENCE_STAIN.search(str(name))]
    return found[0] if len(found) == 1 and len(channel_names) == header.shape_czyx[0] else None
