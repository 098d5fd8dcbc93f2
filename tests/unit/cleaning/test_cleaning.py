import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from brainseek.arrays import pack, unpack
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.blocks import block_means
from brainseek.imaging.cleaning import clean
from brainseek.imaging.grid import Grid
from brainseek.imaging.signal import Signal
from brainseek.simulation import Screen, simulated_space

SPACE = simulated_space().with_rind()
NEUROPIL = anatomy(SPACE).neuropil


@pytest.fixture(scope="module")
def fly():
    return Screen(SPACE).fly(0, 0)


def agreement(first, second):
    return np.count_nonzero(first & second) / np.count_nonzero(first | second)


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda fly: fly.astype(np.uint16) * 16, id="12 bits"),
        pytest.param(lambda fly: fly.astype(np.uint16) * 257, id="16 bits"),
        pytest.param(lambda fly: fly.astype(np.uint16) * 3 + 2000, id="gain and offset"),
        pytest.param(lambda fly: fly / np.float32(255), id="floats"),
        pytest.param(lambda fly: fly * np.float32(1e-6) - 1e-4, id="tiny negative floats"),
    ],
)
def test_depth_gain_and_offset_leave_the_signal_as_it_is(fly, save):
    plain, other = clean(fly, SPACE), clean(save(fly), SPACE)
    assert agreement(plain.values > 0, other.values > 0) > 0.99
    assert np.abs(plain.values.astype(int) - other.values)[(plain.values > 0) & (other.values > 0)].max() <= 1
    assert other.imaged.all()


@pytest.mark.parametrize("noise", ["read", "shot", "dark", "interpolated"])
def test_noise_alone_leaves_next_to_nothing(noise):
    rng = np.random.default_rng(0)
    haze = ndimage.uniform_filter(NEUROPIL.astype(np.float32), 9)
    voxels = {
        "read": lambda: rng.normal(100 + 20 * haze, 8),
        "shot": lambda: rng.poisson(2 + 30 * haze),
        "dark": lambda: rng.poisson(0.05 + 0.2 * haze),
        "interpolated": lambda: ndimage.gaussian_filter(rng.normal(100 + 20 * haze, 8), 0.5),
    }[noise]().astype(np.uint8)
    assert np.mean(clean(voxels, SPACE).values[NEUROPIL] > 0) < 1e-4


def test_a_broad_even_structure_is_kept(fly):
    lobe = SPACE.labels == SPACE.select(["AL_R"])[0] + 1
    signal = clean(np.where(lobe, np.maximum(fly, 120), fly), SPACE)
    assert np.mean(signal.values[lobe] > 0) > 0.98


@pytest.mark.parametrize("padding", [0, np.nan])
def test_padding_is_neither_background_nor_imaged(fly, padding):
    field = np.zeros(fly.shape, bool)
    field[:, :, 70:180] = True
    signal = clean(np.where(field, fly + np.float32(50), np.float32(padding)), SPACE)
    assert agreement(signal.imaged, field) > 0.95
    assert not signal.values[~field].any()
    assert agreement(signal.values > 0, (clean(fly, SPACE).values > 0) & signal.imaged) > 0.8


def test_a_black_background_is_imaged(fly):
    signal = clean(np.where(fly > 60, fly, 0), SPACE)
    assert signal.imaged.all()
    assert np.mean(signal.values[fly > 60] > 0) > 0.9


def test_a_projection_keeps_its_lone_voxels():
    voxels = np.zeros(SPACE.grid.shape, np.uint8)
    voxels[30, 60, ::7] = 90
    assert np.array_equal(clean(voxels, SPACE, projected=True).values > 0, voxels > 0)


@pytest.mark.parametrize("level", [0, 7, np.nan])
def test_a_blank_volume_has_no_signal(level):
    assert not clean(np.full(SPACE.grid.shape, level, np.float32), SPACE).values.any()


@given(arrays(np.uint8, (2, 3, 5), elements=st.sampled_from([0, 0, 1, 255])), arrays(bool, (2, 3, 5)))
def test_a_stored_signal_comes_back(values, imaged):
    stored = pack(Signal(Grid((2, 3, 5), (2.5, 2.5, 2.5)), values, imaged).to_arrays())
    signal = Signal.from_arrays(unpack(stored))
    assert np.array_equal(signal.values, values)
    assert np.array_equal(signal.imaged, imaged)


def test_a_stored_signal_is_small(fly):
    assert len(pack(clean(fly, SPACE).to_arrays())) < 150_000


def test_block_means_leave_out_what_is_missing():
    voxels = np.arange(3 * 4 * 5, dtype=np.float32).reshape(3, 4, 5)
    voxels[0, 0, 0] = np.nan
    padded = np.pad(voxels, [(0, 1), (0, 0), (0, 1)], constant_values=np.nan)
    assert np.allclose(block_means(voxels, (2, 2, 2)), np.nanmean(padded.reshape(2, 2, 2, 2, 3, 2), axis=(1, 3, 5)))
