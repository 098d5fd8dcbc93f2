"""Principal component analysis for few images with many values each."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from brainseek.arrays import Array

_SPARE_AXES = 10
_LANES = 4  # products with a multiple of so many columns are faster
_ITERATIONS = 3
_ROUNDING = 1e-5  # of the largest eigenvalue


class Components(NamedTuple):
    mean: Array  # (values,)
    axes: Array  # (components, values), orthonormal
    variances: Array  # (components,), falling
    total_variance: float


def principal_components(samples: Array, *, variance: float, most: int) -> Components:
    """The fewest components, up to `most`, that keep a share of the variance. None where the samples are equal."""
    samples = np.asarray(samples, np.result_type(samples.dtype, np.float32))
    mean = samples.mean(axis=0, dtype=np.float64).astype(samples.dtype)
    centred = samples - mean
    # The smaller of the two products has the same eigenvalues, and BLAS computes only half of it.
    by_sample = len(centred) < centred.shape[1]
    product = centred @ centred.T if by_sample else centred.T @ centred
    total = float(np.trace(product, dtype=np.float64))
    if total == 0:
        return Components(mean, centred[:0], mean[:0], 0.0)
    energies, vectors = _leading_eigenvectors(product, most)
    wanted = int(np.searchsorted(np.cumsum(energies), variance * total)) + 1
    count = min(wanted, np.count_nonzero(energies > _ROUNDING * energies[0]))
    axes = vectors[:, :count].T @ centred if by_sample else vectors[:, :count].T
    axes = np.ascontiguousarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))
    return Components(mean, axes, energies[:count] / len(samples), total / len(samples))


def sparse_components(samples: sparse.sparray, most: int) -> tuple[Array, Array]:
    """Up to `most` axes through the origin, as rows, and each one's share of the samples' sum of squares."""
    total = float(np.square(samples.data, dtype=np.float64).sum())
    if total == 0:
        return np.empty((0, samples.shape[1]), samples.dtype), np.empty(0, samples.dtype)
    energies, vectors = _leading_eigenvectors(aslinearoperator(samples) @ aslinearoperator(samples.T), most)
    count = np.count_nonzero(energies > _ROUNDING * energies[0])
    axes = (samples.T @ vectors[:, :count]).T
    return axes / np.linalg.norm(axes, axis=1, keepdims=True), energies[:count] / total


def _leading_eigenvectors(product: Array | LinearOperator, count: int) -> tuple[Array, Array]:
    """Eigenvalues, falling, and eigenvectors as columns. Few of many are found by subspace iteration."""
    size, width = product.shape[0], -(-(count + _SPARE_AXES) // _LANES) * _LANES
    if 3 * width > size:
        whole = product @ np.eye(size, dtype=product.dtype) if isinstance(product, LinearOperator) else product
        energies, vectors = linalg.eigh(whole, driver="evd", check_finite=False)
    else:
        basis = np.random.default_rng(0).standard_normal((size, width)).astype(product.dtype)
        for _ in range(_ITERATIONS):
            basis, _ = linalg.qr(product @ basis, mode="economic", check_finite=False)
        energies, turn = linalg.eigh(basis.T @ (product @ basis), driver="evd", check_finite=False)
        vectors = basis @ turn
    return energies[::-1][:count], vectors[:, ::-1][:, :count]
