"""Comparing chosen neuropils."""

import numpy as np

from brainseek.arrays import Array
from brainseek.methods.base import Matrix
from brainseek.methods.pattern.comparison import LEAST_SEEN, TINY, Comparison, Overlap, Template, seen_shares
from brainseek.methods.pattern.encoder import Encoder
from brainseek.methods.pattern.features import scan
from brainseek.methods.pattern.rows import Rows

_SKIPPED = 0.0015  # of the query's energy, in the first stage
_CHANCE = 0.01  # a cosine that means nothing
_QUERY_WEIGHT = 1.0  # against its best matches, each of which weighs as much as it scores


class LocalComparison(Comparison):
    """A cosine for each neuropil, its sides together, and a mean of them that favours a match in all."""

    metric_index = 1
    shortlist_share = 1.0

    def __init__(self, encoder: Encoder, template: Template) -> None:
        super().__init__(encoder, template)
        chosen = np.flatnonzero(template.regions)
        pairs = np.minimum(chosen, self._cells.partners[chosen])
        self._first_sides = chosen[np.unique(pairs, return_index=True)[1]]
        self._energy = self._joined(self.energies)
        self._faint = self._joined(encoder.faint * template.regions)
        self._say = self._energy / (self._energy + self._faint)
        self.region_weights = self.per_region(self._say)
        self._overlaps: dict[Rows, Overlap] = {}
        self._matches = np.empty(0, np.int64)
        self._match_weights = np.empty((0, len(self._say)), np.float32)
        self._match_factors = self._match_weights
        self._match_probe = np.zeros_like(self._probe)

    def estimates(self, matrix: Matrix, refined: Array) -> Array:
        own = self._cells.spread(self.per_region(_QUERY_WEIGHT / np.sqrt(self._energy + TINY))) * self._probe
        total = _QUERY_WEIGHT + self._match_weights.sum(axis=0)
        features = self._encoder.project(own + self._match_probe) * self.per_region(self._say / total)[:, None]
        say = self.per_region(self._say / (self._energy + TINY)) * self.energies
        blocks = [(segment["features"], segment["local_scales"]) for segment in matrix.segments]
        return scan(features / (self._say.sum() + TINY), blocks, _SKIPPED) / seen_shares(matrix, say)

    def scores(self, rows: Rows) -> Array:
        cosines, seen = self.by_neuropil(rows)
        say = self._say * seen
        roots = np.sqrt(cosines.astype(np.float64) + _CHANCE) - np.sqrt(_CHANCE)
        mean = (say * roots).sum(axis=1) / np.maximum(say.sum(axis=1), LEAST_SEEN * self._say.sum() + TINY)
        return mean * (mean + 2 * np.sqrt(_CHANCE))

    def by_neuropil(self, rows: Rows) -> tuple[Array, Array]:
        """(rows, neuropils): the cosines, and the shares of the query's staining that each row was imaged in."""
        products, query, hit = self._joined_overlap(rows)
        seen = query / (self._energy + TINY)
        # A hit that is fainter than the query may match it by chance.
        lengths = np.sqrt(np.maximum(hit, (hit + self._faint) * self._say) * seen) + TINY
        cosines = (products / lengths / np.sqrt(self._energy + TINY)).clip(0, 1)
        if len(self._matches):
            cosines += (1 - cosines**2) * self._pull(rows, cosines, lengths, hit)  # a copy stays at 1
        return cosines.clip(0, 1), seen

    def expand(self, best: Rows, scores: Array) -> None:
        """Let the best matches join the query: together they show its neurons better than one fly does."""
        _, query, hit = self._joined_overlap(best)
        self._matches = best.numbers
        self._match_weights = (scores[:, None] * query / (self._energy + TINY)).astype(np.float32)
        self._match_factors = self._match_weights / np.sqrt(hit + self._faint)
        values = best.weighted_sum(self.per_region(self._match_factors))
        self._match_probe = self._two_sided(self._metric.probe(values * self._compared))

    def _pull(self, rows: Rows, cosines: Array, lengths: Array, hit: Array) -> Array:
        """How far the cosines with the best matches move those with the query. A match has no say about itself."""
        products = self._joined(rows.sums(self._match_probe, np.flatnonzero(self.template.regions)))
        weights = np.tile(self._match_weights.sum(axis=0), (len(products), 1))
        places, matches = np.nonzero(rows.numbers[:, None] == self._matches)
        products[places] -= self._match_factors[matches] * hit[places]
        weights[places] -= self._match_weights[matches]
        return (products / lengths - weights * cosines) / (_QUERY_WEIGHT + weights)

    def _joined_overlap(self, rows: Rows) -> Overlap:
        """Kept, as each round of expansion asks again."""
        if rows not in self._overlaps:
            self._overlaps[rows] = Overlap(*map(self._joined, self._overlap(rows, self._probe)))
        return self._overlaps[rows]

    def _joined(self, sums: Array) -> Array:
        """From regions to the chosen neuropils, along the last axis."""
        first, second = self._first_sides, self._cells.partners[self._first_sides]
        return sums[..., first] + sums[..., second] * (first != second)

    def per_region(self, values: Array) -> Array:
        """From the chosen neuropils to regions, along the last axis."""
        spread = np.zeros((*values.shape[:-1], len(self.energies)), np.float32)
        spread[..., self._first_sides] = spread[..., self._cells.partners[self._first_sides]] = values
        return spread * self.template.regions
