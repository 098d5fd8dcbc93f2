"""The inverted file of a segment: for each block feature, the rows that have it."""

import numpy as np
from numba import njit

from brainseek.arrays import Array, Arrays
from brainseek.methods.gift.features import Vocabulary


def invert(codes: Array, vocabulary: Vocabulary) -> Arrays:
    """Of (rows, slots). Feature f is in the rows `postings[starts[f] : starts[f + 1]]`."""
    by_slot = np.ascontiguousarray(codes.T)
    numbers = by_slot + vocabulary.slot_starts[:-1, None].astype(np.int32)
    order = np.argsort(by_slot, axis=1, kind="stable")
    kept = vocabulary.is_feature[np.take_along_axis(numbers, order, axis=1)]
    lengths = np.bincount(numbers.ravel(), minlength=len(vocabulary.is_feature)) * vocabulary.is_feature
    return {
        "starts": np.concatenate([[0], np.cumsum(lengths)]).astype(np.uint32),
        "postings": order[kept].astype(np.uint16),
    }


@njit(cache=True, nogil=True)
def add_postings(starts: Array, postings: Array, features: Array, weights: Array, scores: Array) -> None:
    """Adds each feature's weight to the rows that have it. A segment's scores stay in the fastest cache."""
    for i, feature in enumerate(features):
        weight, rows = weights[i], postings[starts[feature] : starts[feature + 1]]
        for row in rows:
            scores[row] += weight


@njit(cache=True, nogil=True)
def add_intersections(histograms: Array, wanted: Array, weights: Array, scores: Array) -> None:
    """Adds each bin's weight times the lesser of the wanted share and the row's. `histograms` is (bins, rows)."""
    for i, weight in enumerate(weights):
        if weight:
            shares, share = histograms[i], wanted[i]
            for row in range(len(scores)):
                scores[row] += weight * min(share, shares[row])
