"""Comparing whole brains, or all that lies outside the chosen neuropils."""

from functools import cached_property

import numpy as np

from brainseek.arrays import Array
from brainseek.methods.base import Matrix, best_rows
from brainseek.methods.pattern.comparison import LEAST_SEEN, TINY, Comparison, seen_shares
from brainseek.methods.pattern.features import as_row, row_cosines, scan
from brainseek.methods.pattern.rows import PRESENCE, Rows

_SKIPPED = 0.15  # of the query's energy, by the scan
_READ_IN_FULL = 500  # of the scan's best rows
_BEND = 1.6  # per unit of commonness, in the logarithm of a cosine's exponent
_SPECK = 8 * 150**2  # the energy of a few lone cells


def first_stage(features: Array, matrix: Matrix, refined: Array, lengths: Array) -> Array:
    """Cosines with features of unit length, divided by each row's length: rough for all, and exact for the best."""
    blocks = [(segment["features"], segment["whole_scales"]) for segment in matrix.segments]
    estimates = scan(features, blocks, _SKIPPED) / lengths
    best, query = best_rows(estimates, refined, _READ_IN_FULL), as_row(features)
    for segment, rows, places in matrix.split(best):
        estimates[best[places]] = row_cosines(query, segment["unit_rows"], rows) / lengths[best[places]]
    return estimates


class WholeComparison(Comparison):
    """A cosine over all of the template's regions."""

    metric_index = 0
    shortlist_share = 0.5  # a whole brain gives so much evidence that a short list loses no hit

    @cached_property
    def _gains(self) -> Array:
        return self._encoder.gains(self.energies)

    def estimates(self, matrix: Matrix, refined: Array) -> Array:
        features, _ = self._encoder.whole_features(self._encoder.project(self._two_sided(self._values)), self._gains)
        return first_stage(features, matrix, refined, np.sqrt(seen_shares(matrix, self._gains**2 * self.energies)))

    def scores(self, rows: Rows) -> Array:
        """The cosine, bent so that it means as much for dense and ordinary patterns as for sparse and rare ones."""
        excess = rows.column("commonness") + self.template.commonness - 2 * self._encoder.usual_commonness
        return self.cosines(rows) ** np.exp(_BEND * np.nan_to_num(excess))

    def cosines(self, rows: Rows) -> Array:
        products, query, hit = self._overlap(rows, self._probe)
        # Borrowing from the other side adds more to a hit's product, the more symmetric the hit is.
        advantage = (1 + self._borrowed * rows.column("symmetry")) / (1 + self._borrowed * self._symmetry)
        products /= np.sqrt(np.nan_to_num(advantage, nan=1))
        gains = self._encoder.gains(hit)
        seen = np.maximum((self._gains**2 * query).sum(axis=1), LEAST_SEEN)
        return ((products * gains * self._gains).sum(axis=1) / np.sqrt(seen)).clip(0, 1)

    def contained(self, rows: Rows) -> Array:
        """The share of the query's staining that each row has too, whatever else it has."""
        return rows.sums(self._values, np.flatnonzero(self.energies), PRESENCE).sum(axis=1) / (
            self._values.sum() + TINY
        )

    def by_region(self, rows: Rows) -> Array:
        """(rows, regions): cosines, with NaN where neither has more than a speck in the area that they share."""
        products, query, hit = self._overlap(rows, self._plain_probe)
        cosines = products / np.sqrt(np.maximum(query, _SPECK) * np.maximum(hit, _SPECK))
        return np.where(np.maximum(query, hit) >= _SPECK, cosines.clip(0, 1), np.nan)
