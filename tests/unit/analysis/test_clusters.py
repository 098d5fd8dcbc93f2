import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform

from brainseek.analysis import clusters
from brainseek.analysis.clusters import cluster_lines
from brainseek.errors import InputError


def families(sizes, dimensions=40):
    """Two images of each line, the line of each image, and the family of each line."""
    rng = np.random.default_rng(0)
    family = np.repeat(np.arange(len(sizes)), sizes)
    patterns = rng.normal(size=(len(sizes), dimensions))[family] + rng.normal(0, 0.4, (len(family), dimensions))
    lines = np.repeat(np.arange(len(family)), 2)
    gains = rng.uniform(0.2, 5, (len(lines), 1))
    return gains * (patterns[lines] + rng.normal(0, 0.2, (len(lines), dimensions))), lines, family


def assert_families_lie_together(positions, family):
    nearest = np.argsort(cdist(positions, positions), axis=1)[:, 1]
    assert np.array_equal(family[nearest], family)
    assert 0 <= positions.min() <= positions.max() <= 1


def test_families_are_found_and_mapped_without_being_counted():
    features, lines, family = families([12, 8, 6, 4])
    found = cluster_lines(features, lines)
    assert np.array_equal(found.labels, family)
    assert_families_lie_together(found.positions, family)


def test_the_tree_is_average_linkage_of_the_mean_distances():
    features, lines, family = families([5, 4, 3])
    means = cdist(features, features, "cosine").reshape(len(family), 2, len(family), 2).mean(axis=(1, 3))
    expected = hierarchy.average(squareform(means, checks=False))
    found = cluster_lines(features, lines, count=3)
    assert hierarchy.cophenet(found.tree) == pytest.approx(hierarchy.cophenet(expected), abs=1e-5)
    assert found.distances[0] == pytest.approx(means[0, 1:5].mean(), abs=1e-5)


def test_a_large_collection_is_mapped_from_landmarks(monkeypatch):
    monkeypatch.setattr(clusters, "_EXACT_LINES", 30)
    monkeypatch.setattr(clusters, "_MAX_DIMENSIONS", 10)
    features, lines, family = families([50, 30, 20])
    found = cluster_lines(features, lines)
    assert np.array_equal(found.labels, family)
    assert_families_lie_together(found.positions, family)


@pytest.mark.parametrize("lines", [2, 3, 20])
def test_unstained_lines_are_cut_into_as_many_clusters_as_asked(lines):
    found = cluster_lines(np.zeros((lines, 5)), np.arange(lines), count=2)
    assert set(found.labels) == {0, 1}
    assert np.isfinite(found.positions).all()


def test_too_few_lines():
    with pytest.raises(InputError, match="at least 3 lines, and there are 2"):
        cluster_lines(np.eye(3), np.array(["a", "a", "b"]), count=3)
