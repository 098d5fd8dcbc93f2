"""Ranking with frequency weights, from positive and negative examples."""

from collections.abc import Callable, Sequence

import numpy as np

from brainseek.arrays import Array, Arrays
from brainseek.methods.base import Example, Matrix, Model, Query, Ranking, best_rows
from brainseek.methods.gift.features import Vocabulary
from brainseek.methods.gift.inverted import add_intersections, add_postings, invert

_NEGATIVE_WEIGHT = 0.5


class GiftModel(Model):
    def __init__(self, vocabulary: Vocabulary, frequencies: Array) -> None:
        self.vocabulary = vocabulary
        self._rarities = np.log(frequencies) ** 2

    def encode(self, descriptions: Sequence[Arrays]) -> Arrays:
        codes, histograms = map(np.stack, zip(*map(self.vocabulary.read, descriptions), strict=True))
        return {"codes": codes, "histograms": np.ascontiguousarray(histograms.T), **invert(codes, self.vocabulary)}

    def rank(self, matrix: Matrix, query: Query) -> Ranking:
        """An image scores 1 against itself, and 0 against one with which it shares nothing."""
        block_weights, wanted, bin_weights = self.weights(query)
        features = np.flatnonzero(block_weights)
        # Whole numbers add faster. In this unit, no sum of them overflows.
        unit = float(np.abs(block_weights).sum()) / 2**30 or 1.0
        weights = np.rint(block_weights[features] / unit).astype(np.int32)
        sums, scores = np.zeros(len(matrix), np.int32), np.zeros(len(matrix), np.float32)
        for segment, rows in matrix.spans():
            add_postings(np.asarray(segment["starts"]), np.asarray(segment["postings"]), features, weights, sums[rows])
            add_intersections(np.asarray(segment["histograms"]), wanted, bin_weights, scores[rows])
        scores += sums * unit
        best = best_rows(scores, query.allowed, query.limit)
        return Ranking(best, scores[best])

    def weights(self, query: Query) -> tuple[Array, Array, Array]:
        """What each block feature adds to a score; and the query's histograms, with the weight of each bin."""
        blocks = _pull(query, self._block_shares) * self._rarities
        bins = _pull(query, _mean_histograms)
        signs = np.sign(bins)
        # Each group counts as a share of the query's score against itself. A group without one is left out.
        groups = [(blocks[own], blocks[own].clip(min=0).sum()) for own in self.vocabulary.block_groups]
        groups += [(signs[own], bins[own].clip(min=0).sum()) for own in self.vocabulary.histogram_groups]
        counted = sum(itself > 0 for _, itself in groups)
        for weights, itself in groups:
            weights *= 1 / (itself * counted) if itself > 0 else 0
        return blocks.astype(np.float32), np.abs(bins).astype(np.float32), signs.astype(np.float32)

    def _block_shares(self, examples: Sequence[Example]) -> Array:
        return self.vocabulary.shares(np.stack([segment["codes"][row] for segment, row in examples]))


def _mean_histograms(examples: Sequence[Example]) -> Array:
    return np.array([segment["histograms"][:, row] for segment, row in examples], np.float64).mean(axis=0)


def _pull(query: Query, mean: Callable[[Sequence[Example]], Array]) -> Array:
    liked = mean(query.positives)
    return liked - _NEGATIVE_WEIGHT * mean(query.negatives) if query.negatives else liked
