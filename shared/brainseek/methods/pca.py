"""Principal component analysis for few images with many values each."""

from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from brainseek.arrays import Array


class Components(NamedTuple):
    mean: Array  # (values,)
    axes: Array  # (components, values), orthonormal
    variances: Array  # (components,), falling
    total_variance: float


def principal_components(samples: Array, *, variance: float, most: int) -> Components:
    """The fewest components, up to `most`, that keep a share of the variance. None where the samples are equal."""
    mean = samples.mean(axis=0)
    centred = samples - mean
    total = float(np.square(centred).sum()) / len(samples)
    _, singular, axes = randomized_svd(centred, min(most, *centred.shape), random_state=0)
    variances = singular**2 / len(samples)
    count = int(np.searchsorted(np.cumsum(variances), variance * total)) + 1 if total > 0 else 0
    return Components(mean, axes[:count], variances[:count], total)
