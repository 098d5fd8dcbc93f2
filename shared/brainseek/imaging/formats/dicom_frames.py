"""A compressed frame states a size of its own, and pydicom unpacks it before it compares that with the tags."""

import io
import re
import struct

from PIL import Image
from pydicom import Dataset
from pydicom.encaps import generate_frames
from pydicom.pixels.decoders.base import DecodeRunner
from pydicom.uid import JPEG2000TransferSyntaxes, JPEGLSTransferSyntaxes, JPEGTransferSyntaxes, RLELossless

from brainseek.errors import TooLargeError
from brainseek.imaging.formats import body

_SEGMENT_MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")  # the markers that a length follows
_FRAME_MARKER = re.compile(rb"\xff[\xc0-\xc3\xc5-\xc7\xc9-\xcb\xcd-\xcf\xf7]")  # the last is that of JPEG-LS
_RLE_HEADER_BYTES = 128  # with the padding of its segments


def check_frames(file: Dataset) -> None:
    syntax = file.file_meta.TransferSyntaxUID
    if not syntax.is_encapsulated:
        return
    (pixels := DecodeRunner(syntax)).set_source(file)
    pixels.validate()
    count, size = pixels.number_of_frames, int(pixels.frame_length(unit="bytes"))
    samples = pixels.rows * pixels.columns * pixels.samples_per_pixel
    frames = generate_frames(file.PixelData, number_of_frames=count, extended_offsets=pixels.extended_offsets)
    for number, frame in enumerate(frames, 1):
        if number > count or (syntax == RLELossless and len(frame) > 2 * size + _RLE_HEADER_BYTES):
            raise body.outgrown(count * size)
        if syntax in JPEG2000TransferSyntaxes:
            _compare(_jpeg_2000_samples(frame), samples)
        elif syntax in (*JPEGTransferSyntaxes, *JPEGLSTransferSyntaxes):
            _compare(_jpeg_samples(frame), samples)


def _compare(found: int, expected: int) -> None:
    if found > expected:
        raise TooLargeError(f"A JPEG frame holds {found:,} values, and the DICOM tags announce {expected:,}.")
    if found < expected:  # JPEG-LS may give 0 here, and any size further on
        raise ValueError(f"a JPEG frame holds {found:,} of the {expected:,} values that the tags announce")


def _jpeg_samples(frame: bytes) -> int:
    """Pillow reads the header of neither 12-bit JPEG nor JPEG-LS."""
    position = 0
    while marker := _SEGMENT_MARKER.search(frame, position):
        if _FRAME_MARKER.fullmatch(marker[0]):
            _length, _precision, rows, columns, components = struct.unpack_from(">HBHHB", frame, marker.end())
            return rows * columns * components
        position = marker.end() + struct.unpack_from(">H", frame, marker.end())[0]
    raise EOFError("a JPEG frame has no header")


def _jpeg_2000_samples(frame: bytes) -> int:
    try:
        picture = Image.open(io.BytesIO(frame), formats=["JPEG2000"])
    except Image.DecompressionBombError as error:
        raise TooLargeError("A JPEG 2000 frame has too many pixels to be unpacked.") from error
    return picture.width * picture.height * len(picture.getbands())
