import numpy as np
import pytest
import tifffile

from brainseek.errors import InputError
from brainseek.imaging import colour_depth
from brainseek.imaging.grid import Grid
from brainseek.imaging.shapes import from_colour_depth

GRID = Grid((174, 566, 1210), (1.0, 0.5189, 0.5189))


@pytest.fixture(scope="module")
def ramp():
    """A band that runs through every slice."""
    volume = np.zeros(GRID.shape, np.uint8)
    volume[np.arange(174), 300, np.arange(400, 574)] = 255
    volume[np.arange(174), 301, np.arange(400, 574)] = 120
    return volume


@pytest.fixture(scope="module")
def mip(ramp):
    return np.moveaxis(colour_depth.encode(ramp), -1, 0)


def test_decoding_undoes_encoding(ramp, mip):
    voxels, brightness = colour_depth.stained_voxels(mip, GRID)
    assert len(voxels) == np.count_nonzero(ramp)
    assert np.abs(voxels[:, 0] - (voxels[:, 2] - 400)).max() <= 1
    assert np.abs(brightness.astype(int) - np.where(voxels[:, 1] == 300, 255, 120)).max() <= 1
    assert np.array_equal(colour_depth.decode(mip, GRID).any(axis=0), ramp.any(axis=0))


def test_the_brightest_slice_gives_the_colour():
    column = np.array([10, 0, 4000, 300], np.uint16).reshape(4, 1, 1)
    assert colour_depth.encode(column)[0, 0].tolist() == colour_depth.PALETTE[128].tolist()


def test_other_pictures_are_told_apart(mip):
    assert colour_depth.is_colour_depth(mip)
    assert not colour_depth.is_colour_depth(mip * np.uint8([0, 1, 0])[:, None, None])
    assert not colour_depth.is_colour_depth(np.random.default_rng(0).integers(0, 256, (3, 64, 64), np.uint8))
    assert not colour_depth.is_colour_depth(np.zeros((3, 8, 8), np.uint8))


def test_lettering_is_not_signal(mip):
    lettered = mip.copy()
    lettered[:, :12, -256:] = colour_depth.PALETTE.T[:, None]
    lettered[:, 20:40, 20:200] = np.uint8([255, 255, 0])[:, None, None]
    with_header = np.concatenate([np.full((3, 90, 1210), np.uint8([9, 99, 255])[:, None, None]), mip], axis=1)
    for picture in (lettered, with_header):
        assert np.array_equal(from_colour_depth(picture, GRID), from_colour_depth(mip, GRID))


def test_another_size_or_a_black_picture_is_refused(mip):
    with pytest.raises(InputError, match=r"1000 x 566 pixels.*1210 x 566"):
        from_colour_depth(mip[..., :1000], GRID)
    with pytest.raises(InputError, match="shows nothing"):
        from_colour_depth(0 * mip, GRID)


def test_janelias_own_pictures(reference_data):
    paths = sorted(reference_data.glob("colour-depth/*/*.tif"))
    assert len(paths) == 6
    for path in paths:
        rgb = np.moveaxis(tifffile.imread(path), -1, 0)
        assert colour_depth.is_colour_depth(rgb)
        voxels, _ = colour_depth.stained_voxels(rgb, GRID)
        assert not ((voxels[:, 1] < 90) & ((voxels[:, 2] < 330) | (voxels[:, 2] >= 940))).any()
