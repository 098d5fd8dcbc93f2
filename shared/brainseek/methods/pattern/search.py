"""A score for every row: estimated for all, and exact for a shortlist."""

import math
from collections.abc import Callable

import numpy as np

from brainseek.arrays import Array
from brainseek.methods.base import NEGATIVE_WEIGHT, Matrix, Query, best_rows
from brainseek.methods.pattern.comparison import TINY, Comparison, Template
from brainseek.methods.pattern.encoder import Encoder
from brainseek.methods.pattern.local import LocalComparison
from brainseek.methods.pattern.rows import Rows
from brainseek.methods.pattern.whole import WholeComparison

_EXPANSIONS = (8, 16)  # the best matches that join a query for neuropils, round by round


class Search:
    def __init__(
        self, encoder: Encoder, matrix: Matrix, query: Query, shortlist: int, like: Template, unlike: Template | None
    ) -> None:
        self._cells, self._matrix, self._query, self._length = encoder.cells, matrix, query, shortlist
        compare = LocalComparison if query.regions else WholeComparison
        self.like = compare(encoder, like)
        self._unlike = compare(encoder, unlike) if unlike else None
        differ = query.regions and query.differ_elsewhere
        self._elsewhere = WholeComparison(encoder, like._replace(regions=~like.regions)) if differ else None

    def scores(self) -> Array:
        if isinstance(self.like, LocalComparison):
            self._expand(self.like)
        estimates = self._estimates()
        if self._elsewhere:
            none = np.zeros_like(self._query.allowed)  # the rows that are most alike elsewhere are of no interest
            estimates = estimates * self._discount(self._elsewhere.estimates(self._matrix, refined=none))
        rows = self._shortlist(estimates)
        exact = self._exact(rows)
        if self._elsewhere:
            exact = exact * self._discount(np.maximum(self._elsewhere.cosines(rows), self._elsewhere.contained(rows)))
        # Rows beyond the shortlist keep their estimates, on the scale of the exact scores at its end.
        end = slice(len(exact) // 2, None)
        scores = estimates * np.clip(exact[end].sum() / max(estimates[rows.numbers[end]].sum(), TINY), TINY, None)
        scores = np.minimum(scores, exact.max())
        scores[rows.numbers] = exact
        return scores

    def _expand(self, like: LocalComparison) -> None:
        rows = self._shortlist(self._estimates())
        for count in _EXPANSIONS:
            scores = self._exact(rows)
            best = np.argsort(-scores, kind="stable")[:count]
            like.expand(Rows(self._cells, self._matrix, rows.numbers[best]), scores[best].clip(0))

    def _estimates(self) -> Array:
        return self._like_less_unlike(lambda comparison: comparison.estimates(self._matrix, self._query.allowed))

    def _exact(self, rows: Rows) -> Array:
        return self._like_less_unlike(lambda comparison: comparison.scores(rows))

    def _like_less_unlike(self, score: Callable[[Comparison], Array]) -> Array:
        return score(self.like) - NEGATIVE_WEIGHT * score(self._unlike) if self._unlike else score(self.like)

    def _shortlist(self, estimates: Array) -> Rows:
        length = math.ceil(self._length * self.like.shortlist_share)
        return Rows(self._cells, self._matrix, best_rows(estimates, self._query.allowed, length))

    def _discount(self, alike_elsewhere: Array) -> Array:
        """A factor, so that no difference elsewhere makes up for a poor match in the chosen neuropils."""
        strength = self._query.differ_elsewhere / (self._query.differ_elsewhere + 0.5)
        return (1 - strength * alike_elsewhere.clip(0, 1)) ** 2
