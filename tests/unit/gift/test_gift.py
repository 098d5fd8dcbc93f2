import math
from collections import Counter

import numpy as np
import pytest
from scipy import ndimage

from benchmarks.gift import breastmnist, fitted, mednist, scored
from brainseek.arrays import pack, unpack
from brainseek.imaging.grid import Grid
from brainseek.imaging.scan import Scan
from brainseek.methods.base import Matrix, Query
from brainseek.methods.gift import Gift


@pytest.fixture(scope="module")
def descriptions():
    rng, found = np.random.default_rng(0), []
    for row in range(12):
        rgb = ndimage.gaussian_filter(rng.random((3, 1, 100 + 20 * row, 256)), (0, 0, row % 3, row % 2)) ** 2
        scan = Scan(rgb[0], Grid(rgb.shape[1:], (1.0, 1.0, 1.0)), rgb=rgb if row % 4 == 0 else None)
        found.append(unpack(pack(Gift(None).describe(scan))))
    return found


def scores(descriptions, positives, negatives=(), cuts=(), **settings):
    method = Gift(None, settings)
    model = method.load(unpack(pack(method.fit(descriptions, [None] * len(descriptions)))))
    parts = [[descriptions[row] for row in rows] for rows in np.split(np.arange(len(descriptions)), cuts)]
    matrix = Matrix([unpack(pack(model.encode(part))) for part in parts], [len(part) for part in parts])
    examples = ([matrix[row] for row in rows] for rows in (positives, negatives))
    ranking = model.rank(matrix, Query(np.ones(len(matrix), bool), len(matrix), *examples))
    return ranking.scores[np.argsort(ranking.rows)]


def feature_groups(descriptions, bands):
    """For each of the four groups, whether it is one of blocks, and each image's {feature: frequency}."""
    strengths = np.array([description["strengths"] for description in descriptions])
    textures = [{} for _ in descriptions]
    for bank in range(strengths.shape[1]):
        bounds = np.percentile(strengths[:, bank], range(10, 100, 10)) if bands == "deciles" else range(2, 11)
        for (row, block), band in np.ndenumerate(np.searchsorted(bounds, strengths[:, bank])):
            if band:
                textures[row][bank, band, block] = 1
    histograms = [{key: n / 256 for key, n in Counter(key[:2] for key in own).items()} for own in textures]
    return [
        (True, [dict.fromkeys(enumerate(it["block_colours"].tolist()), 1) for it in descriptions]),
        (False, [dict(enumerate(it["colour_shares"].tolist())) for it in descriptions]),
        (True, textures),
        (False, histograms),
    ]


def group_scores(are_blocks, images, positives, negatives):
    query = Counter()
    for rows, pull in (positives, 1), (negatives, -0.5):
        for row in rows:
            query.update({feature: pull * frequency / len(rows) for feature, frequency in images[row].items()})
    having = Counter(feature for image in images for feature in image)

    def score(image):
        if are_blocks:
            return sum(query[feature] * math.log(having[feature] / len(images)) ** 2 for feature in image)
        return sum(math.copysign(min(abs(query[feature]), d), query[feature]) for feature, d in image.items())

    return np.array([score(image) for image in images]) / score(+query)


@pytest.mark.parametrize("bands", ["deciles", "fixed"])
@pytest.mark.parametrize(("positives", "negatives"), [([3], []), ([0, 5, 6], [1, 8])])
def test_scores_equal_the_definition(descriptions, bands, positives, negatives):
    groups = [group_scores(*group, positives, negatives) for group in feature_groups(descriptions, bands)]
    np.testing.assert_allclose(scores(descriptions, positives, negatives, bands=bands), np.mean(groups, 0), atol=1e-4)


def test_scores_do_not_depend_on_the_segments(descriptions):
    np.testing.assert_array_equal(scores(descriptions, [1, 7], [4], cuts=[1, 6]), scores(descriptions, [1, 7], [4]))


@pytest.mark.parametrize("count", [1, 2, 3])
def test_an_image_scores_one_against_itself_in_the_smallest_collections(descriptions, count):
    found = scores(descriptions[:count], [0])
    assert found[0] == pytest.approx(1, abs=1e-4)
    assert (found[1:] < 0.9).all()


@pytest.mark.usefixtures("reference_data")
def test_the_classes_of_mednist_are_told_apart():
    images, labels = (values[::10] for values in mednist())
    assert scored(*fitted(Gift(None), images), labels).measures["plain"]["precision_at_20"] > 0.95


@pytest.mark.usefixtures("reference_data")
def test_feedback_improves_the_ultrasound_images_not_yet_judged():
    images, labels = breastmnist()
    for rounds in scored(*fitted(Gift(None), images), labels).classes.values():
        assert rounds["unjudged_feedback"]["precision_at_20"] > rounds["unjudged"]["precision_at_20"]
