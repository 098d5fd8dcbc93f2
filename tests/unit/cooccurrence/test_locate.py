import numpy as np
import pytest
from scipy import ndimage

from benchmarks.cooccurrence import brains, errors_mm
from brainseek.errors import InputError
from brainseek.imaging.grid import Grid
from brainseek.imaging.scan import Scan
from brainseek.methods.cooccurrence import Cooccurrence
from brainseek.methods.cooccurrence.locate import locate

METHOD = Cooccurrence(None)


def layered(layer, seed, depth=20, axis=0, voxel_um=1000.0):
    """Smooth grain, with three slices of noise around `layer`. The first slice is at -5 mm."""
    rng = np.random.default_rng(seed)
    voxels = ndimage.gaussian_filter(rng.random((depth, 24, 24)), 2)
    voxels[layer - 1 : layer + 2] = rng.uniform(voxels.min(), voxels.max(), (3, 24, 24))
    voxels = np.moveaxis(voxels, 0, axis)
    return Scan(voxels, Grid(voxels.shape, (voxel_um,) * 3, (-5000.0,) * 3))


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_the_plane_is_found_in_the_targets_own_frame(axis):
    examples = [("a", layered(5, 1, axis=axis), 0.0), ("b", layered(9, 2, 14, axis), 4200.0)]
    curve = locate(METHOD, layered(16, 3, 25, axis), examples, axis)
    np.testing.assert_array_equal(curve.positions_um, np.arange(-4000, 19_000, 1000))
    assert curve.positions_um[curve.best] == 11_000
    assert curve.thickness_um == 3000


def test_a_slab_of_any_thickness_matches_itself_exactly():
    scan = layered(5, 1)
    curve = locate(METHOD, scan, [("a", scan, 7000.0)], thickness_um=7000)
    assert (curve.positions_um[curve.best], curve.distances[curve.best], len(curve.distances)) == (7000, 0, 14)


BLANK = Scan(np.zeros((9, 9, 9)), Grid((9, 9, 9), (1000.0,) * 3))


@pytest.mark.parametrize(
    ("target", "example", "position_um", "thickness_um", "message"),
    [
        (layered(5, 0), layered(5, 1), 15_000, None, "reaches from z = -5000 to 14000"),
        (layered(5, 0), BLANK, 0, None, "example a is blank"),
        (BLANK, layered(5, 1), 0, None, "target is blank"),
        (layered(5, 0), layered(5, 1, voxel_um=1.0), -4995, None, "check the units"),
        (layered(5, 0), layered(5, 1), 0, 21_000, "the slab needs 21"),
        (layered(5, 0), layered(5, 1), 0, 99_000, "up to 31000 um"),
    ],
)
def test_what_cannot_be_located_is_refused(target, example, position_um, thickness_um, message):
    with pytest.raises(InputError, match=message):
        locate(METHOD, target, [("a", example, position_um)], thickness_um=thickness_um)


def test_the_commissural_plane_of_real_brains_is_found_within_two_millimetres(reference_data):
    assert errors_mm(METHOD, brains(reference_data), plane_um=0, seed=11).mean() <= 2.0
