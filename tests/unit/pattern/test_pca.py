import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA, TruncatedSVD

from brainseek.methods.pca import principal_components, sparse_components


def samples(count):
    rng = np.random.default_rng(0)
    patterns = (rng.random((6, 400)) < 0.1) * 2.0 ** -np.arange(6)[:, None]
    return ((rng.random((count, 6)) < 0.4) @ patterns + 0.01 * (rng.random((count, 400)) < 0.02)).astype(np.float32)


@pytest.mark.parametrize("count", [20, 200, 600])
def test_components_agree_with_scikit_learn(count):
    ours, theirs = principal_components(samples(count), variance=1.0, most=4), PCA(4, svd_solver="full")
    assert np.abs(ours.axes @ theirs.fit(samples(count)).components_.T) == pytest.approx(np.eye(4), abs=0.01)


@pytest.mark.parametrize("count", [20, 200])
def test_sparse_components_agree_with_scikit_learn(count):
    axes, shares = sparse_components(sparse.csr_array(samples(count)), 4)
    theirs = TruncatedSVD(4, algorithm="arpack", random_state=0).fit(samples(count))
    assert np.abs(axes @ theirs.components_.T) == pytest.approx(np.eye(4), abs=0.01)
    assert shares == pytest.approx(theirs.singular_values_**2 / np.square(samples(count)).sum(), rel=0.01)
