"""A pydicom plug-in for lossless and 12-bit JPEG, which scanners often write and Pillow cannot read."""

from typing import Any

import imagecodecs
import numpy as np
from pydicom.pixels.decoders.base import get_decoder
from pydicom.uid import JPEGExtended12Bit, JPEGLossless, JPEGLosslessSV1

DECODER_DEPENDENCIES = dict.fromkeys((JPEGExtended12Bit, JPEGLossless, JPEGLosslessSV1), ("imagecodecs",))


def register() -> None:
    for syntax in DECODER_DEPENDENCIES:
        get_decoder(syntax).add_plugin("imagecodecs", (__name__, decode.__name__))


def is_available(syntax: str) -> bool:
    return syntax in DECODER_DEPENDENCIES


def decode(frame: bytes, runner: Any) -> bytes:
    """Samples are left in the colour space that they are stored in, for pydicom to convert."""
    space = "RGB" if runner.samples_per_pixel == 3 else None
    pixels = imagecodecs.jpeg8_decode(frame, colorspace=space, outcolorspace=space)
    return np.asarray(pixels, f"<u{runner.bits_allocated // 8}").tobytes()
