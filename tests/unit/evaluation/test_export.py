import tracemalloc

import numpy as np
import pytest

from brainseek.evaluation.export import write_distances, write_features
from brainseek.methods.base import Matrix, Query

PRESENT = np.arange(40) % 7 != 0


def test_features_are_those_of_the_present_images_in_order(screen, tmp_path):
    write_features(tmp_path / "f.npy", screen.model, screen.matrix, PRESENT)
    expected = screen.model.features(screen.model.encode(screen.descriptions))[PRESENT]
    np.testing.assert_allclose(np.load(tmp_path / "f.npy"), expected, atol=1e-6)


def test_distances_are_those_of_a_search(screen, tmp_path):
    write_distances(tmp_path / "d.npy", screen.model, screen.matrix, PRESENT)
    distances = np.load(tmp_path / "d.npy")
    ranking = screen.model.rank(screen.matrix, Query(PRESENT, 40, [screen.matrix[1]]))
    assert distances[0] == pytest.approx(-ranking.scores[np.argsort(ranking.rows)])
    assert distances == pytest.approx(distances.T)
    assert not distances.diagonal().any()


def test_distances_never_lie_in_memory_together(screen, tmp_path):
    matrix, path = Matrix([screen.model.encode(screen.descriptions * 25)], [1000]), tmp_path / "d.npy"
    write_distances(path, screen.model, screen.matrix, PRESENT)  # compiles
    tracemalloc.start()
    write_distances(path, screen.model, matrix, np.ones(1000, bool))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert np.load(path, mmap_mode="r").shape == (1000, 1000)
    assert peak < path.stat().st_size / 10
