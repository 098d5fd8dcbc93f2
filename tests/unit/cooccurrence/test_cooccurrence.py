import numpy as np
import pytest
from scipy import ndimage

from brainseek.arrays import pack, unpack
from brainseek.errors import InputError
from brainseek.evaluation.searches import score_searches
from brainseek.evaluation.truth import Entry, Truth
from brainseek.imaging.grid import Grid
from brainseek.imaging.scan import Scan
from brainseek.imaging.space import Region, Space
from brainseek.methods.base import Matrix, Query
from brainseek.methods.cooccurrence import Cooccurrence
from brainseek.methods.cooccurrence.pairs import descriptor
from brainseek.simulation import Screen, simulated_space

MM = (1000.0, 1000.0, 1000.0)


def grains(sigma, seed, shape=(14, 16, 18)):
    return ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), sigma)


def scan_of(voxels, voxel_um=MM):
    return Scan(voxels, Grid(voxels.shape, voxel_um))


def index(method, scans):
    descriptions = [unpack(pack(method.describe(scan))) for scan in scans]
    model = method.load(unpack(pack(method.fit(descriptions[:1], [None]))))
    parts = descriptions[:1], descriptions[1:]
    return model, Matrix([unpack(pack(model.encode(part))) for part in parts], [len(part) for part in parts])


def ask(matrix, positives, negatives=(), **options):
    examples = ([matrix[row] for row in rows] for rows in (positives, negatives))
    return Query(np.ones(len(matrix), bool), len(matrix), *examples, **options)


def scores(model, matrix, *examples, **options):
    ranking = model.rank(matrix, ask(matrix, *examples, **options))
    return ranking.scores[np.argsort(ranking.rows)]


@pytest.mark.parametrize(("metric", "power"), [("l2", 1), ("hellinger", 0.5)])
def test_scores_are_distances_from_the_mean_of_the_examples(metric, power):
    method = Cooccurrence(None, {"metric": metric})
    scans = [scan_of(grains(0.6 + seed / 4, seed)) for seed in range(5)]
    shares = np.array([descriptor(*method.texture(scan), method.settings).ravel() for scan in scans])

    def distances(rows):
        return np.linalg.norm(shares**power - shares[rows].mean(axis=0) ** power, axis=1)

    model, matrix = index(method, scans)
    np.testing.assert_allclose(scores(model, matrix, [2]), -distances([2]), atol=1e-5)
    expected = distances([1, 4]) / 2 - distances([0, 3])
    np.testing.assert_allclose(scores(model, matrix, [0, 3], [1, 4]), expected, atol=1e-5)


def test_volumes_of_any_size_are_found_by_their_grain():
    sigmas = [0.7, 2.0] * 3
    scans = [scan_of(grains(sigma, i, (30 + 4 * i, 44 - 2 * i, 36))) for i, sigma in enumerate(sigmas)]
    truth = Truth([Entry(str(i), str(sigma)) for i, sigma in enumerate(sigmas)])
    assert score_searches(*index(Cooccurrence(None), scans), truth).measures["plain"]["map"] == 1


def test_a_file_that_omits_its_millimetres_is_described_alike_with_a_note():
    voxels = grains(1, 0)
    model, matrix = index(Cooccurrence(None), [scan_of(voxels, (2000.0,) * 3), scan_of(voxels, (2.0,) * 3)])
    ranking = model.rank(matrix, ask(matrix, [0]))
    np.testing.assert_allclose(ranking.scores, 0, atol=1e-5)
    assert "1 and 1000 um" in ranking.notes[0]


def test_an_atlas_region_or_a_box_confines_the_comparison():
    fine, coarse = (np.argsort(grains(sigma, 1).ravel()).argsort().reshape(14, 16, 18) for sigma in (0.5, 2))
    labels = np.zeros(fine.shape, np.uint8)
    labels[..., :8], labels[..., 10:] = 1, 2
    space = Space("halves", Grid(fine.shape, MM), labels, (Region("left"), Region("right"), Region("absent")))
    left = np.arange(18) < 9
    volumes = np.where(left, fine, coarse), fine, coarse, np.where(left, 0, coarse)
    scans = [Scan(voxels, space.grid, space) for voxels in volumes]

    model, matrix = index(Cooccurrence(space), scans)
    on_left, on_right = (scores(model, matrix, [0], regions=(region,)) for region in (0, 1))
    assert on_left[1] > on_left[2] > on_left[3]
    assert on_right[2] > on_right[1]
    np.testing.assert_allclose(scores(model, matrix, [0], regions=(0, 1, 2)), (on_left + on_right) / 2)

    box = (7000, 0, 99_000), (0, 99_000, 0)
    np.testing.assert_allclose(scores(*index(Cooccurrence(None, {"box": box}), scans[:3]), [0]), on_left[:3])

    query = ask(matrix, [3])
    likeness = model.likeness(matrix, query, model.rank(matrix, query))
    np.testing.assert_allclose(likeness[0], [np.nan, 1, np.nan], atol=1e-5)
    nothing = model.rank(matrix, ask(matrix, [3], regions=(0,)))
    assert len(nothing.rows) == 0
    assert "no signal in the chosen regions" in nothing.notes[0]


def test_flies_find_their_line_by_the_texture_of_their_neuropils():
    space = simulated_space(5.0)
    screen = Screen(space, seed=5)
    flies = [screen.fly(line, replicate) for line in range(5) for replicate in range(2)]
    scans = [Scan(voxels, space.grid, space) for voxels in [*flies, np.zeros_like(flies[0])]]
    truth = Truth([Entry(str(row), str(row // 2)) for row in range(len(scans))])
    found = score_searches(*index(Cooccurrence(space), scans), truth, regions=tuple(range(len(space.regions))))
    assert found.measures["plain"]["map"] > 0.7


def test_values_that_are_not_numbers_count_as_background():
    clean = grains(1, 0).astype(np.float32)
    clean[:3] = clean.min()
    holed = clean.copy()
    holed[:2] = np.nan
    np.testing.assert_allclose(scores(*index(Cooccurrence(None), [scan_of(clean), scan_of(holed)]), [0]), 0, atol=1e-5)


@pytest.mark.parametrize(
    ("scan", "settings", "message"),
    [
        (scan_of(np.full((5, 5, 5), 7)), {}, "blank"),
        (scan_of(grains(1, 0), (9000.0,) * 3), {}, "set step_um"),
        (scan_of(grains(1, 0)), {"box": ((-9, -9, -9), (-1, -1, -1))}, "box"),
        (scan_of(np.broadcast_to(np.uint8(0), (600, 600, 600))), {}, "larger step_um"),
    ],
)
def test_an_image_without_pairs_or_with_too_many_is_refused(scan, settings, message):
    with pytest.raises(InputError, match=message):
        Cooccurrence(None, settings).describe(scan)
