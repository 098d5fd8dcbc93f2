import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainseek.imaging.grid import Grid
from brainseek.imaging.space import Region, Space
from brainseek.methods.mip_pca.description import PITCH_UM, Layout
from brainseek.methods.mip_pca.projection import Projector

REGIONS = 4
shapes = st.tuples(st.integers(1, 6), st.integers(1, 7), st.integers(1, 200))
seeds = st.integers(0, 2**32 - 1)


def random_labels(shape, rng):
    """Runs from one voxel to several rows long. Some regions may be absent."""
    size = np.prod(shape)
    lengths = rng.integers(1, rng.choice([2, 20, 300]), size)
    return np.repeat(rng.integers(0, REGIONS + 1, size, np.uint8), lengths)[:size].reshape(shape)


def random_voxels(shape, dtype, rng):
    """Any bit pattern, so floats include NaN, infinities and negative values."""
    return np.frombuffer(rng.bytes(np.prod(shape) * np.dtype(dtype).itemsize), dtype).reshape(shape)


@given(shapes, st.sampled_from(["uint8", "uint16", "int16", "float16", "float32"]), seeds)
def test_projections_equal_masking_and_taking_maxima(shape, dtype, seed):
    rng = np.random.default_rng(seed)
    labels, voxels = random_labels(shape, rng), random_voxels(shape, dtype, rng)
    projector = Projector(labels, REGIONS)
    canvas = projector.project(voxels)

    for index, view in enumerate(projector.views):
        region, axis = divmod(index, 3)
        with np.errstate(invalid="ignore"):
            expected = np.where((labels == region + 1) & np.isfinite(voxels) & (voxels > 0), voxels, 0).max(axis)
        found = np.zeros_like(expected)
        (top, left), (height, width) = view.corner, view.shape
        found[top : top + height, left : left + width] = view.of(canvas)
        assert np.array_equal(found, expected)


@given(st.tuples(*[st.integers(1, 4)] * 3), st.tuples(*[st.integers(1, 5)] * 3), seeds)
def test_a_description_is_the_covered_block_means_of_front_top_and_side(factors, blocks, seed):
    rng = np.random.default_rng(seed)
    shape = tuple(np.multiply(factors, blocks).tolist())
    labels, voxels = random_labels(shape, rng), random_voxels(shape, "uint8", rng)
    grid = Grid(shape, tuple(np.divide(PITCH_UM, factors)))
    layout = Layout(Space("test", grid, labels, tuple(Region(f"r{i}") for i in range(REGIONS))))

    def shrunk(volume, axis):
        down, across = np.delete(np.stack([blocks, factors], axis=1), axis, axis=0)
        return volume.max(axis).reshape(*down, *across).mean(axis=(1, 3))

    masks = [labels == label for label in range(1, REGIONS + 1)]
    expected = [[shrunk(voxels * mask, axis)[shrunk(mask, axis) > 0] for axis in range(3)] for mask in masks]
    found = np.split(layout.describe(voxels)["values"], layout.bounds[1:-1])
    for values, views in zip(found, expected, strict=True):
        np.testing.assert_allclose(values, np.concatenate(views), rtol=1e-5)


def test_a_volume_of_another_shape_is_refused():
    with pytest.raises(ValueError, match="does not fit"):
        Projector(np.ones((2, 3, 70), np.uint8), 1).project(np.ones((2, 3, 69), np.uint8))
