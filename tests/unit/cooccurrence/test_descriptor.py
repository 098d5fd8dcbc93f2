import math
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainseek.imaging.grid import Grid
from brainseek.methods.cooccurrence.pairs import count_pairs, descriptor, pair_offsets
from brainseek.methods.cooccurrence.texture import Bins, Texture, coarsened

seeds = st.integers(0, 2**32 - 1)
shapes = st.tuples(st.integers(1, 4), st.integers(2, 5), st.integers(2, 6))
spacings = st.tuples(*[st.sampled_from([700.0, 1000.0, 1500.0, 2000.0])] * 3)
all_bins = st.builds(
    Bins,
    intensities=st.integers(1, 10),
    gradients=st.integers(1, 8),
    angles=st.sampled_from([1, 2, 3, 4, 6]),
    distances=st.integers(1, 6),
)


def gradient_at(voxels, voxel_um, at):
    """Zucker and Hummel: each neighbour pulls along the unit vector that points to it."""
    total = np.zeros(3)
    for step in product((-1, 0, 1), repeat=3):
        if any(step):
            neighbour = np.clip(np.add(at, step), 0, np.subtract(voxels.shape, 1))
            total += float(voxels[tuple(neighbour)]) * np.divide(step, math.hypot(*step))
    return np.round(total, 9) / voxel_um


def by_definition(voxels, voxel_um, bins, mask):
    """Section 4 of the paper, pair by pair."""
    voxels = voxels - voxels.min()
    foreground = [at for at in np.ndindex(voxels.shape) if voxels[at] > 0]
    vectors = {at: gradient_at(voxels, voxel_um, at) for at in foreground}
    lengths = {at: np.linalg.norm(vector) for at, vector in vectors.items()}
    top_value, top_length = (np.percentile([values[at] for at in foreground], 99) for values in (voxels, lengths))

    def kind(at):
        intensity = min(int(voxels[at] / top_value * bins.intensities), bins.intensities - 1)
        return intensity * bins.gradients + min(int(lengths[at] / top_length * bins.gradients), bins.gradients - 1)

    counts = np.zeros((bins.distances, bins.kinds, bins.kinds, bins.angles))
    for i, k in combinations(filter(mask.__getitem__, foreground), 2):
        distance = int(np.linalg.norm(np.subtract(i, k) * voxel_um) / 1000 + 0.5)
        if 1 <= distance <= bins.distances:
            cosine = np.clip(vectors[i] @ vectors[k] / (lengths[i] * lengths[k] or 1), -1, 1)
            angle = min(int(math.acos(cosine) / math.pi * bins.angles + 1e-9), bins.angles - 1)
            counts[distance - 1, *sorted([kind(i), kind(k)]), angle] += 1
    return counts[:, *np.triu_indices(bins.kinds)] / max(counts.sum(), 1)


def described(voxels, voxel_um, bins):
    return descriptor(Texture.of(*coarsened(voxels, Grid(voxels.shape, voxel_um), 1000.0)), 1000.0, bins)


@given(seeds, shapes, spacings, all_bins)
def test_a_volume_a_box_and_a_region_equal_the_definition(seed, shape, voxel_um, bins):
    rng = np.random.default_rng(seed)
    voxels = rng.random(shape) * 4000 * (rng.random(shape) < 0.8)
    voxels[0, 0, :2] = 0, 1234.5
    texture = Texture.of(voxels, Grid(shape, voxel_um))
    whole, in_box, region = np.ones(shape, bool), np.zeros(shape, bool), rng.random(shape) < 0.7
    box = np.s_[:3, 1:, :-1]
    in_box[box] = True
    for found, mask in [
        (descriptor(texture, 1000.0, bins), whole),
        (descriptor(texture, 1000.0, bins, box), in_box),
        (descriptor(texture, 1000.0, bins, box, region[box]), in_box & region),
    ]:
        np.testing.assert_array_equal(found, by_definition(voxels, voxel_um, bins, mask))


@pytest.mark.parametrize("voxel_um", [(1000.0, 1000.0, 1000.0), (1500.0, 900.0, 900.0), (330.0, 500.0, 1000.0)])
@pytest.mark.parametrize("levels", [3, 4000])
def test_reflections_and_quarter_turns_change_nothing(voxel_um, levels):
    voxels = np.random.default_rng(1).integers(levels, size=(13, 9, 8)).astype(np.uint16)
    upright = described(voxels, voxel_um, Bins())
    assert np.count_nonzero(upright) > 100
    for order, flips in product(permutations(range(3)), product((1, -1), repeat=3)):
        moved = voxels[:: flips[0], :: flips[1], :: flips[2]].transpose(order)
        np.testing.assert_array_equal(described(moved, tuple(voxel_um[axis] for axis in order), Bins()), upright)


def test_gain_and_offset_change_nothing():
    voxels = np.random.default_rng(2).integers(200, size=(6, 7, 8))
    plain, rescaled = (described(it, (1000.0,) * 3, Bins()) for it in (voxels, voxels * 16 - 1000))
    np.testing.assert_array_equal(rescaled, plain)


def test_long_runs_and_gaps_lose_no_pair():
    bins, rng = Bins(angles=1, distances=2), np.random.default_rng(3)
    kinds = rng.integers(bins.kinds, size=(5, 60, 150), dtype=np.uint8)
    kinds[2:, 10:30, 20:130] = bins.kinds
    offsets = pair_offsets(Grid(kinds.shape, (1.0, 1.0, 1.0)), 1.0, bins.distances)
    padded = np.pad(kinds, 2, constant_values=bins.kinds)
    expected = np.zeros((bins.distances, bins.kinds + 1, bins.kinds + 1), int)
    for distance, *offset in offsets:
        other = np.roll(padded, offset, (0, 1, 2))
        np.add.at(expected[distance], (np.minimum(padded, other), np.maximum(padded, other)), 1)
    counts = count_pairs(kinds, np.zeros((3, *kinds.shape), np.float32), offsets, bins)
    np.testing.assert_array_equal(counts[..., 0], expected[:, *np.triu_indices(bins.kinds)])
