"""Checks that compare an image with the rest of its collection. They need no model, so can choose what trains one."""

import numpy as np

from brainseek.arrays import Array

_UNRELATED_PAIRS = 4000
_LEAST_UNRELATED_PAIRS = 30
_MOST_FLIES_COMPARED = 64
_LEAST_SCORES = 10


def unlike_their_line(staining: Array, lines: Array) -> Array:
    """Which images resemble no fly of their line more than unrelated flies commonly do, where those agree.

    `staining` is (images, regions) with NaN where not imaged; `lines` has a number per image, or -1.
    """
    unlike = np.zeros(len(lines), bool)
    if (lines < 0).all():
        return unlike
    profiles = _profiles(staining)
    first, second = np.random.default_rng(0).integers(len(lines), size=(2, _UNRELATED_PAIRS))
    apart = lines[first] != lines[second]
    if min(apart.sum(), len(np.unique(lines)) ** 2) < _LEAST_UNRELATED_PAIRS:
        return unlike
    common = np.quantile(np.einsum("ij,ij->i", profiles[first[apart]], profiles[second[apart]]), 0.9)
    order = np.argsort(lines, kind="stable")
    for flies in np.split(order, np.flatnonzero(np.diff(lines[order])) + 1):
        if len(flies) > 2 and lines[flies[0]] >= 0:  # of two that differ, either may be the right one
            alike = profiles[flies] @ profiles[flies[:_MOST_FLIES_COMPARED]].T
            np.fill_diagonal(alike, -1)
            lonely = alike.max(axis=1) < common
            unlike[flies] = lonely & (lonely.mean() < 0.5)
    return unlike


def _profiles(staining: Array) -> Array:
    """Unit vectors of how each image's staining is spread over the regions, against the collection's mean."""
    imaged = ~np.isnan(staining)
    spread = _unit(np.sqrt(np.where(imaged, staining, 0)))
    mean = spread.sum(axis=0) / imaged.sum(axis=0).clip(1)
    return _unit(np.where(imaged, spread - mean, 0))


def _unit(rows: Array) -> Array:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)


def far_below_the_rest(scores: Array) -> Array:
    """Which scores are low outliers, on whatever scale they are. NaN stands for no score."""
    known = scores[np.isfinite(scores)]
    if len(known) < _LEAST_SCORES:
        return np.zeros(len(scores), bool)
    low, middle, high = np.quantile(known, [0.25, 0.5, 0.75])
    return scores < min(low - 3 * (high - low), middle - 0.05 * abs(middle))
