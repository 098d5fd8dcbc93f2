"""The method's entry point."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field
from scipy import sparse

from brainseek.arrays import Array, Arrays
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.blocks import block_means
from brainseek.imaging.scan import Scan
from brainseek.imaging.signal import Signal
from brainseek.imaging.space import Space
from brainseek.methods.base import Example, Matrix, Method, MethodSettings, Model, Query, Ranking, best_rows


class PatternSettings(MethodSettings):
    shortlist: int = Field(default=300, ge=1, le=10_000)


class PatternModel(Model):
    def __init__(self, space: Space) -> None:
        self._space = space
        self._labels = anatomy(space, 2).labels
        regions = self._labels.reshape(-1, 1) == np.arange(1, len(space.regions) + 1)
        self._regions = sparse.csr_array(regions).astype(np.float32)

    def encode(self, descriptions: Sequence[Arrays]) -> Arrays:
        means = (block_means(Signal.from_arrays(signal).values, (2, 2, 2)).ravel() for signal in descriptions)
        rows = sparse.vstack([sparse.csr_array(cells[None] ** 0.2) for cells in means], "csr")
        return {"levels": rows.data, "cells": rows.indices, "starts": rows.indptr}

    def rank(self, matrix: Matrix, query: Query) -> Ranking:
        wanted = self._wanted(query)
        chosen = np.isin(np.arange(len(self._space.regions)), query.regions) | (not query.regions)
        sides = []
        for cells in [wanted, wanted[..., ::-1]][: 1 + query.mirror]:
            sums = self._sums(matrix, cells)
            here, elsewhere = (_cosine(*(part[:, own].sum(axis=1) for part in sums)) for own in (chosen, ~chosen))
            sides.append(here * (1 - min(1, query.differ_elsewhere) * elsewhere))
        scores = np.max(sides, axis=0)
        rows = best_rows(scores, query.allowed, query.limit)
        mirrored = np.argmax(sides, axis=0)[rows] == 1 if query.mirror else None
        return Ranking(rows, scores[rows], mirrored)

    def likeness(self, matrix: Matrix, query: Query, ranking: Ranking) -> Array:
        dots, own, other = self._sums(matrix, self._wanted(query))
        return np.where(own + other > 0, _cosine(dots, own, other).clip(0, 1), np.nan)[ranking.rows]

    def features(self, segment: Arrays) -> Array:
        return (self._rows(segment) @ self._regions).toarray()

    def _rows(self, segment: Arrays) -> sparse.csr_array:
        shape = len(segment["starts"]) - 1, self._labels.size
        return sparse.csr_array((segment["levels"], segment["cells"], segment["starts"]), shape, copy=True)

    def _wanted(self, query: Query) -> Array:
        def mean(examples: Sequence[Example]) -> Array:
            return np.mean([self._rows(segment)[[row]].toarray() for segment, row in examples], axis=0)

        cells = mean(query.positives) - (0.5 * mean(query.negatives) if query.negatives else 0)
        return cells.reshape(self._labels.shape)

    def _sums(self, matrix: Matrix, cells: Array) -> tuple[Array, Array, Array]:
        rows = sparse.vstack([self._rows(segment) for segment in matrix.segments], "csr")
        dots = (rows.multiply(cells.reshape(1, -1)) @ self._regions).toarray()
        own = np.broadcast_to(cells.ravel() ** 2 @ self._regions, dots.shape)
        return dots, own, (rows.power(2) @ self._regions).toarray()


def _cosine(dots: Array, own: Array, other: Array) -> Array:
    return dots / np.maximum(np.sqrt(own * other), 1e-9)


class Pattern(Method[PatternSettings]):
    name = "pattern"
    description = "signal"
    settings_type = PatternSettings
    supports = frozenset({"regions", "differ_elsewhere", "mirror", "examples"})
    mapped = frozenset({"cells", "levels"})

    def describe(self, scan: Scan) -> Arrays:
        return scan.signal.to_arrays()

    def fit(self, descriptions: Sequence[Arrays], lines: Sequence[str | None]) -> Arrays:
        return {}

    def load(self, fitted: Arrays) -> PatternModel:
        assert self.space is not None
        return PatternModel(self.space)
