"""Ranking by the distance of descriptors. A segment holds their nonzero cells, image by image and part by part."""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit

from brainseek.arrays import Array, Arrays
from brainseek.methods.base import Example, Matrix, Model, Query, Ranking, best_rows
from brainseek.methods.cooccurrence.settings import CooccurrenceSettings

FARTHEST = math.sqrt(2)  # by either metric; a part without pairs is this far from everything
_NEGATIVE_WEIGHT = 0.5


class CooccurrenceModel(Model):
    def __init__(self, settings: CooccurrenceSettings) -> None:
        self._settings = settings

    def encode(self, descriptions: Sequence[Arrays]) -> Arrays:
        rows = list(descriptions)
        sizes = np.stack([row["sizes"] for row in rows])
        stops = np.cumsum(sizes).reshape(sizes.shape)
        return {
            "bounds": np.stack([stops - sizes, stops], axis=-1),
            "cells": np.concatenate([row["cells"] for row in rows]),
            "coordinates": self._settings.coordinates(np.concatenate([row["shares"] for row in rows])),
            "step_um": np.array([row["step_um"] for row in rows]),
        }

    def rank(self, matrix: Matrix, query: Query) -> Ranking:
        """A score is the negative of the distance from the examples' mean, averaged over the regions asked for."""
        parts = [region + 1 for region in query.regions] or [0]
        rows = np.flatnonzero(query.allowed)
        apart = self._distances(matrix, rows, query.positives, parts)
        if not apart:
            where = " in the chosen regions" if query.regions else ""
            return Ranking(rows[:0], np.zeros(0), notes=(f"The query has no signal{where}, and so no texture.",))
        scores = np.zeros(len(matrix))
        scores[rows] = -np.mean(list(apart.values()), axis=0)
        if unwanted := self._distances(matrix, rows, query.negatives, list(apart)):
            scores[rows] += _NEGATIVE_WEIGHT * np.mean(list(unwanted.values()), axis=0)
        best = best_rows(scores, query.allowed, query.limit)
        return Ranking(best, scores[best], notes=_mixed_steps(matrix, query))

    def likeness(self, matrix: Matrix, query: Query, ranking: Ranking) -> Array | None:
        _, parts, _ = query.positives[0].segment["bounds"].shape
        if parts == 1:
            return None
        alike = np.empty((len(ranking.rows), parts))
        for segment, rows, places in matrix.split(ranking.rows):
            alike[places] = np.where(np.diff(segment["bounds"][rows])[..., 0] > 0, 0, np.nan)
        for part, distances in self._distances(matrix, ranking.rows, query.positives, range(1, parts)).items():
            alike[:, part] = np.maximum(1 - distances / FARTHEST, 0)
        return alike[:, 1:]

    def _distances(
        self, matrix: Matrix, rows: Array, examples: Sequence[Example], parts: Sequence[int]
    ) -> dict[int, Array]:
        """From the examples' mean to each of `rows`, for each of `parts` in which an example has pairs."""
        found = {}
        pieces = list(matrix.split(rows))
        for part in parts:
            if (point := self._mean(examples, part)) is not None:
                found[part] = distances = np.empty(len(rows))
                for segment, own, places in pieces:
                    cells, coordinates = np.asarray(segment["cells"]), np.asarray(segment["coordinates"])
                    distances[places] = _distances(point, segment["bounds"][own, part], cells, coordinates)
        return found

    def _mean(self, examples: Sequence[Example], part: int) -> Array | None:
        power = 2 if self._settings.metric == "hellinger" else 1  # the mean is that of the shares
        total = np.zeros(math.prod(self._settings.shape))
        for segment, row in examples:
            own = slice(*segment["bounds"][row, part])
            total[segment["cells"][own]] += segment["coordinates"][own].astype(np.float64) ** power
        return self._settings.coordinates(total / total.sum()) if total.any() else None


def _mixed_steps(matrix: Matrix, query: Query) -> tuple[str, ...]:
    steps = [segment["step_um"][query.allowed[rows]] for segment, rows in matrix.spans()]
    steps += [segment["step_um"][[row]] for segment, row in query.positives]
    if len(distinct := np.unique(np.concatenate(steps))) == 1:
        return ()
    listed = " and ".join(f"{step:g}" for step in distinct)
    return (f"The images are of different scales: they were described in steps of {listed} um. Check their units.",)


@njit(cache=True, nogil=True, fastmath=True)
def _distances(point: Array, bounds: Array, cells: Array, coordinates: Array) -> Array:
    from_origin = 0.0
    for coordinate in point:
        from_origin += coordinate * coordinate
    distances = np.full(len(bounds), FARTHEST)
    for row, (start, stop) in enumerate(bounds):
        if start < stop:
            square = 0.0
            for i in range(np.uint64(start), np.uint64(stop)):
                square += coordinates[i] * (coordinates[i] - 2 * point[cells[i]])
            distances[row] = np.sqrt(max(from_origin + square, 0.0))
    return distances
