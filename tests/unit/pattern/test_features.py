import numpy as np
import pytest

from brainseek.methods.base import Matrix, best_rows
from brainseek.methods.pattern.features import as_bytes, as_row
from brainseek.methods.pattern.whole import first_stage

ROWS, REGIONS, COMPONENTS = 3000, 12, 8


@pytest.fixture(scope="module")
def features():
    """Of unit length, with a few regions far brighter than the others."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(ROWS, REGIONS, COMPONENTS)) * rng.exponential(size=(ROWS, REGIONS, 1))
    return (features / np.linalg.norm(features, axis=(1, 2), keepdims=True)).astype(np.float32)


def segment(features):
    as_steps, steps = (np.stack(part, axis=-1) for part in zip(*map(as_bytes, features), strict=True))
    return {"features": as_steps, "whole_scales": steps, "unit_rows": np.stack(list(map(as_row, features)))}


@pytest.mark.parametrize("share_allowed", [1, 0.05])
def test_the_best_allowed_rows_get_their_exact_cosines(features, share_allowed):
    matrix = Matrix([segment(features[:1000]), segment(features[1000:])], [1000, ROWS - 1000])
    allowed = np.random.default_rng(1).random(ROWS) < share_allowed
    lengths = np.linspace(0.8, 1, ROWS, dtype=np.float32)
    for query in features[:5]:
        exact = (features * query).sum(axis=(1, 2)) / lengths
        estimates = first_stage(query, matrix, allowed, lengths)
        best = best_rows(exact, allowed, 30)
        assert estimates[best] == pytest.approx(exact[best], abs=2e-4)
        assert np.corrcoef(estimates, exact)[0, 1] > 0.85
