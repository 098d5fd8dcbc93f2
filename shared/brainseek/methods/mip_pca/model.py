"""Encoding and ranking with a fitted model. A segment holds its features as (features, rows), for a vectorised scan."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from brainseek.arrays import Array, Arrays, read_only
from brainseek.imaging.space import Space
from brainseek.methods.base import NEGATIVE_WEIGHT, Example, Matrix, Model, Query, Ranking, best_rows
from brainseek.methods.mip_pca.description import layout_of, region_slices
from brainseek.methods.mip_pca.training import grey_values


class MipPcaModel(Model):
    def __init__(self, space: Space, fitted: Arrays) -> None:
        self._space = space
        self._fitted = fitted
        self._whites = dict(zip(fitted["depths"].tolist(), fitted["whites"].tolist(), strict=True))
        self._values = region_slices(fitted["value_bounds"])
        self._features = region_slices(fitted["feature_bounds"])
        shapes = np.stack([np.diff(fitted["feature_bounds"]), np.diff(fitted["value_bounds"])], axis=1)
        flat_axes = np.split(fitted["axes"], np.cumsum(shapes.prod(axis=1))[:-1])
        self._axes = [axes.reshape(shape) for axes, shape in zip(flat_axes, shapes, strict=True)]
        self._unstained = self._reduce(fitted["unstained"][None])

    def encode(self, descriptions: Sequence[Arrays]) -> Arrays:
        greys = np.empty((len(descriptions), len(self._fitted["mean"])), np.float32)
        visible = np.empty(greys.shape, bool)
        for row, description in enumerate(descriptions):
            greys[row] = grey_values(description, self._whites)
            visible[row] = greys[row] > np.median(greys[row]) + self._fitted["visible"]
        stained = np.stack([visible[:, values].any(axis=1) for values in self._values])
        return {"features": self._reduce(greys), "stained": stained}

    def rank(self, matrix: Matrix, query: Query) -> Ranking:
        """A score is the negative of the thesis's distance."""
        weights, constant = self._fitted["weights"], 0.0
        if query.regions:
            chosen = np.isin(np.arange(len(weights)), query.regions)
            constant = query.differ_elsewhere * float(weights[~chosen].sum())
            weights = np.where(chosen, weights, -query.differ_elsewhere * weights)
        scores = np.full(len(matrix), -constant, np.float32)
        for examples, pull in (query.positives, -1.0), (query.negatives, NEGATIVE_WEIGHT):
            if examples:
                point = _mean_of(examples, "features")
                for segment, rows in matrix.spans():
                    self._add_distances(segment, point, pull * weights, scores[rows])
        best = best_rows(scores, query.allowed, query.limit)
        return Ranking(best, scores[best])

    def likeness(self, matrix: Matrix, query: Query, ranking: Ranking) -> Array:
        """1 less the distance of two images as a share of their distances from an unstained one."""
        point = _mean_of(query.positives, "features")[:, None]
        hits = np.empty((len(point), len(ranking.rows)), np.float32)
        stained = np.empty((len(self._features), len(ranking.rows)), bool)
        for segment, rows, places in matrix.split(ranking.rows):
            hits[:, places], stained[:, places] = segment["features"][:, rows], segment["stained"][:, rows]
        stained |= _mean_of(query.positives, "stained")[:, None] > 0
        farthest = self._region_norms(hits - self._unstained) + self._region_norms(point - self._unstained)
        apart = self._region_norms(hits - point) / np.maximum(farthest, np.finfo(np.float32).tiny)
        return np.where(stained, (1 - apart).clip(0, 1), np.nan).T

    def features(self, segment: Arrays) -> Array:
        return segment["features"].T

    def pictures(self, region: int, count: int) -> tuple[Array, Array] | None:
        """Front views, with NaN around the region. None where the region has no eigenvectors."""
        shares = np.trim_zeros(self._fitted["variance_shares"][region])
        if not len(shares):
            return None
        vectors = np.vstack([self._fitted["mean"][self._values[region]], self._axes[region][:count]])
        return layout_of(self._space).front_pictures(region, vectors), shares

    def _reduce(self, greys: Array) -> Array:
        mean = self._fitted["mean"]
        parts = [axes @ (greys[:, own] - mean[own]).T for axes, own in zip(self._axes, self._values, strict=True)]
        return (np.concatenate(parts) / self._fitted["scales"][:, None]).astype(np.float32, order="C")

    def _region_norms(self, features: Array) -> Array:
        squares = np.square(features)
        return np.sqrt([squares[own].sum(axis=0) for own in self._features])

    def _add_distances(self, segment: Arrays, point: Array, weights: Array, totals: Array) -> None:
        features, bounds = read_only(segment["features"]), read_only(self._fitted["feature_bounds"])
        _add_distances(features, read_only(point), bounds, read_only(weights), totals)


def _mean_of(examples: Sequence[Example], name: str) -> Array:
    return np.array([segment[name][:, row] for segment, row in examples], np.float32).mean(axis=0)


@njit(cache=True, nogil=True)
def _add_distances(features: Array, point: Array, bounds: Array, weights: Array, totals: Array) -> None:
    squares = np.zeros(len(totals), np.float32)
    for region in range(len(weights)):
        weight = weights[region]
        if weight == 0:
            continue
        for feature in range(bounds[region], bounds[region + 1]):
            coordinate = point[feature]
            for row in range(len(totals)):
                difference = features[feature, row] - coordinate
                squares[row] += difference * difference
        for row in range(len(totals)):
            totals[row] += weight * np.sqrt(squares[row])
            squares[row] = 0
