import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brainseek.imaging.channels import choose_channels
from brainseek.imaging.formats import read_header, read_volume
from brainseek.imaging.geometry import conform
from brainseek.simulation import Screen, simulated_space
from tests.support.writers import WRITERS, save


@st.composite
def volumes(draw, writer):
    """A random walk with flat stretches and jumps, so that run-length codes use every kind of run."""
    shape = (draw(st.integers(1, writer.most_channels)), *(draw(st.integers(2, side)) for side in (7, 20, 20)))
    dtype = np.dtype(draw(st.sampled_from(writer.dtypes)))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size = np.prod(shape)
    roughness = rng.choice([0, 1, 3, 2000], size // 30 + 1).repeat(30)[:size]
    walk = rng.integers(-roughness, roughness + 1 + (roughness > 0)).cumsum() % (256 if dtype == np.uint8 else 4096)
    return (walk / 7 if dtype.kind == "f" else walk).astype(dtype).reshape(shape)


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=12)
@given(data=st.data(), voxel_um=st.tuples(*[st.integers(500, 2000).map(lambda n: n / 100)] * 3))
def test_a_volume_reads_back_as_it_was_written(kind, tmp_path_factory, data, voxel_um):
    voxels = data.draw(volumes(WRITERS[kind]))
    path = save(kind, tmp_path_factory.mktemp("volume"), "fly", voxels, voxel_um)
    volume = read_volume(path)
    np.testing.assert_array_equal(volume.voxels, voxels, strict=True)
    assert volume.header == read_header(path)
    assert volume.header.voxel_size_um_zyx == (pytest.approx(voxel_um) if WRITERS[kind].has_voxel_size else None)


@pytest.fixture(scope="module")
def fly():
    space = simulated_space(8.0)
    return Screen(space).fly(0, 0), space.grid


@pytest.mark.parametrize("kind", WRITERS)
def test_one_fly_conforms_to_the_same_voxels_from_every_format(kind, fly, tmp_path):
    voxels, grid = fly
    volume = read_volume(save(kind, tmp_path, "Fliege é+1 #2", voxels, grid.voxel_um))
    (channel,) = choose_channels(volume.header, None).signals
    np.testing.assert_array_equal(conform(volume, channel, grid), voxels, strict=True)
