"""Flat PNG and JPEG pictures. A palette becomes its colours, and a JPEG is turned as its EXIF tag says."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageOps

from brainseek.arrays import Array
from brainseek.errors import TooLargeError
from brainseek.imaging.formats import body
from brainseek.imaging.volume import Header

MAX_PIXELS = 2**27
_PNG_CHANNELS = {0: 1, 2: 3, 3: 3, 4: 1, 6: 4}  # by colour type; grey loses its alpha, so that it stays one signal
_SIDEWAYS = (5, 6, 7, 8)


@contextmanager
def open_image(path: Path) -> Iterator[body.Opened]:
    with path.open("rb") as file:
        png_depth, png_colour = file.read(26)[24:]
        too_large = TooLargeError(f"The picture has more than {MAX_PIXELS:,} pixels.")
        try:
            picture = Image.open(file, formats=("PNG", "JPEG"))
        except Image.DecompressionBombError as error:
            raise too_large from error
        width, height = picture.size
        if width * height > MAX_PIXELS:
            raise too_large
        is_png = picture.format == "PNG"
        if not is_png and picture.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS:
            width, height = height, width
        channels = _PNG_CHANNELS[png_colour] if is_png else 1 if picture.mode == "L" else 3
        dtype = np.dtype(np.uint16 if is_png and png_depth == 16 else np.uint8)

        def read_voxels() -> Array:
            if is_png:  # Pillow would cut 16-bit colours to 8 bits, and skips the checksums
                pixels = imagecodecs.png_decode(path.read_bytes())
            else:
                pixels = np.array(ImageOps.exif_transpose(picture).convert("L" if channels == 1 else "RGB"))
            return body.to_czyx(np.atleast_3d(pixels)[..., :channels], "yxc")

        yield Header((channels, 1, height, width), dtype, is_rgb=channels > 1), read_voxels
