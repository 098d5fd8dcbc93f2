import io

import numpy as np
import pytest
from PIL import Image

from brainseek.imaging.grid import Grid
from brainseek.imaging.previews import draw_previews
from brainseek.imaging.scan import Scan
from brainseek.imaging.space import Region, Space
from brainseek.imaging.views import VIEW_AXES
from brainseek.simulation import Screen, simulated_space

SPACE = simulated_space(5.0)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def fly():
    return Screen(SPACE).fly(0, 0)


def previews(voxels, voxel_um=(1.0, 1.0, 1.0), *, in_space=True, rgb=None, frame=None):
    grid = Grid(voxels.shape, voxel_um)
    space = Space("test", grid, np.ones(grid.shape, np.uint8), (Region("all"),)) if in_space else None
    drawn = draw_previews(Scan(voxels, grid, space, rgb=rgb, frame=frame))
    mode = "L" if rgb is None else "RGB"
    return {
        name: np.array(Image.open(io.BytesIO(data), formats=["WEBP"]).convert(mode), int)
        for name, data in drawn.items()
    }


def test_a_spot_appears_at_its_true_place_in_each_view():
    voxels = np.zeros((20, 50, 100), np.uint16)
    voxels[4:6, 29:32, 69:72] = 900
    pictures = previews(voxels, (2.0, 1.0, 1.0))
    expected = {"front": ((50, 100), (30, 70)), "top": ((40, 100), (9.5, 70)), "side": ((50, 40), (30, 9.5))}
    for view, (shape, centre) in expected.items():
        assert pictures[view].shape == shape
        assert np.argwhere(pictures[view] > 128).mean(axis=0) == pytest.approx(centre, abs=0.6)


def test_a_large_image_is_shrunk():
    pictures = previews(np.zeros((2, 750, 3000), np.uint8))
    assert pictures["front"].shape == (256, 1024)
    assert pictures["thumb"].shape == (96, 384)


@pytest.mark.parametrize(("dtype", "gain", "offset"), [("uint16", 16, 400), ("float32", 1e-4, 0), ("int16", 3, -900)])
def test_contrast_does_not_depend_on_depth_gain_or_offset(fly, dtype, gain, offset):
    plain, other = previews(fly)["front"], previews(fly.astype(dtype) * gain + offset)["front"]
    assert plain.max() > 240
    assert np.abs(plain - other).mean() < 2


def test_noise_alone_stays_dark_beside_zero_padding():
    voxels = np.random.default_rng(0).normal(400, 10, (30, 60, 120)).astype(np.uint16)
    voxels[..., :40] = 0
    assert previews(voxels)["front"].mean() < 30


def test_nan_and_infinity_do_not_hide_the_staining(fly):
    holed = fly.astype(np.float32)
    holed[0], holed[5, 0, 0] = np.nan, np.inf
    assert np.abs(previews(holed)["front"] - previews(fly)["front"]).mean() < 2


@pytest.mark.parametrize("in_space", [True, False])
@pytest.mark.parametrize("value", [0, np.nan])
def test_an_empty_image_is_black(value, in_space):
    assert previews(np.full((3, 4, 5), value, np.float32), in_space=in_space)["front"].max() == 0


def test_a_volume_without_a_space_shows_its_middle_slices():
    voxels = np.zeros((21, 40, 60), np.int16)
    voxels[10, :, :30] = voxels[0, :, 30:] = 500
    pictures = previews(voxels, in_space=False)
    assert pictures["front"][:, :28].min() > 240
    assert pictures["front"][:, 32:].max() < 15
    assert pictures["side"].shape == (40, 21)


@pytest.mark.parametrize(
    ("frame", "voxel_um", "upward"),
    [("RAS", 1000, {"front", "top", "side"}), ("LPS", 1000, {"top"}), ("RAS", 0.6, set()), (None, 1000, set())],
)
def test_a_head_is_shown_with_its_crown_and_its_nose_up(frame, voxel_um, upward):
    voxels = np.zeros((32, 32, 32), np.uint8)
    voxels[16:, 16:] = 200
    pictures = previews(voxels, (voxel_um,) * 3, in_space=False, frame=frame)
    bright_above = {view for view in VIEW_AXES if pictures[view][:16].sum() > pictures[view][16:].sum()}
    assert bright_above == upward


def test_a_colour_picture_keeps_its_colours_and_has_only_a_front():
    rgb = np.zeros((3, 1, 32, 64), np.uint8)
    rgb[0, ..., :32] = rgb[2, ..., 32:] = 255
    pictures = previews(rgb.max(axis=0), in_space=False, rgb=rgb)
    assert set(pictures) == {"front", "thumb"}
    assert pictures["front"][16, [8, 56]].ravel() == pytest.approx([255, 0, 0, 0, 0, 255], abs=8)
