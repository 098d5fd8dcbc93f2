import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import ExifTags, Image

from brainseek.imaging.formats import read_volume

COLOURS = Image.fromarray(np.random.default_rng(0).integers(0, 256, (6, 7, 3), np.uint8))


@pytest.mark.parametrize(
    ("mode", "read_as"), [("L", "L"), ("1", "L"), ("LA", "L"), ("P", "RGB"), ("RGB", "RGB"), ("RGBA", "RGBA")]
)
def test_png(mode, read_as, tmp_path):
    (picture := COLOURS.convert(mode)).save(tmp_path / "a.png")
    expected = np.moveaxis(np.atleast_3d(picture.convert(read_as)), -1, 0)[:, None]
    np.testing.assert_array_equal(read_volume(tmp_path / "a.png").voxels, expected, strict=True)


def test_a_png_keeps_16_bits_of_colour(tmp_path):
    pixels = np.asarray(COLOURS, np.uint16) * 199
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels))
    np.testing.assert_array_equal(read_volume(tmp_path / "a.png").voxels[:, 0], np.moveaxis(pixels, -1, 0))


def test_a_jpeg_is_turned_as_its_exif_tag_says(tmp_path):
    pixels = np.add.outer(np.arange(16) * 4, np.arange(24) * 7).astype(np.uint8)
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    Image.fromarray(pixels).save(tmp_path / "a.jpg", quality=98, exif=exif)
    np.testing.assert_allclose(read_volume(tmp_path / "a.jpg").voxels[0, 0].astype(int), np.rot90(pixels, -1), atol=2)


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_picture_that_claims_too_many_pixels_is_refused(side, tmp_path, refusal):
    COLOURS.save(path := tmp_path / "a.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    assert refusal(path, "pixels") == "too-large"
