"""tifffile logs damage and carries on with zeros or with fewer planes. These checks raise instead."""

import logging
import math
import struct

import numpy as np
from tifffile import COMPRESSION, TiffFile, TiffFrame, TiffPage, TiffPageSeries

from brainseek.imaging.formats import body

logging.getLogger("tifffile").addHandler(logging.NullHandler())

_BEST_RATIOS: dict[int, int] = dict.fromkeys(
    (COMPRESSION.NONE, COMPRESSION.LZW, COMPRESSION.ADOBE_DEFLATE, COMPRESSION.PACKBITS), 4096
)
_VITAL_TAGS = {270: "description", 282: "resolution", 283: "resolution", 34412: "LSM record"}


def check_tags(tiff: TiffFile) -> None:
    """Many writers put the description last. Without it, channels would pass for slices."""
    if not tiff.pages:
        raise EOFError("it has no pages")
    page, layout, file = tiff.pages.first, tiff.tiff, tiff.filehandle
    file.seek(page.offset)
    (count,) = struct.unpack(layout.tagnoformat, file.read(layout.tagnosize))
    for (code,) in struct.iter_unpack(f"{layout.byteorder}H{layout.tagsize - 2}x", file.read(count * layout.tagsize)):
        if code in _VITAL_TAGS and code not in page.tags:
            raise EOFError(f"its {_VITAL_TAGS[code]} is cut off")


def check_complete(tiff: TiffFile, pieces: list[TiffPageSeries], *, is_ome: bool) -> None:
    first, file = pieces[0], tiff.filehandle
    planes = sum(piece.size for piece in pieces) // first.keyframe.size
    if tiff.is_imagej and not is_ome and planes < (announced := (tiff.imagej_metadata or {}).get("images", 1)):
        raise EOFError(f"it has {planes:,} of its {announced:,} planes")
    if (is_ome and first.kind != "ome") or (tiff.is_shaped and not tiff.is_imagej and first.kind == "generic"):
        raise EOFError("it lacks planes that its description announces")
    if first.kind not in ("imagej", "ome", "lsm"):  # nothing else says how many pages there should be
        file.seek(tiff.pages.next_page_offset or 0)
        if struct.unpack(tiff.tiff.offsetformat, file.read(tiff.tiff.offsetsize)) != (0,):
            raise EOFError(f"its pages break off after {planes:,}")
    for piece in pieces:
        if piece.dataoffset is not None:
            if (end := piece.dataoffset + piece.nbytes) > file.size:
                raise body.truncated(file.size, end)
            continue
        for page in piece:
            if page is None or not any(page.databytecounts):
                raise EOFError("one of its planes is missing")
            _check_page(page, piece.keyframe)


def _check_page(page: TiffPage | TiffFrame, layout: TiffPage) -> None:
    if len(page.dataoffsets) < math.prod(layout.chunked):
        raise EOFError("a plane lacks some of its strips or tiles")
    end = max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True)))
    if end > page.parent.filehandle.size:
        raise body.truncated(page.parent.filehandle.size, end)
    chunk_bytes = math.prod(layout.chunks) * np.max(layout.bitspersample) // 8
    body.check_chunk_size(chunk_bytes, layout.nbytes)
    if chunk_bytes > _BEST_RATIOS.get(layout.compression, math.inf) * max(page.databytecounts):
        raise EOFError("its strips or tiles are too short for the size that it claims")
