"""The first stage: each region's principal components as bytes, and a scan of them."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from brainseek.arrays import Array

_LARGEST_FEATURE = 127
MOST_COMPONENTS = 64
_LARGEST_WEIGHT = 2**24 // (MOST_COMPONENTS * _LARGEST_FEATURE)  # so that a region's sum is exact in float32
_SKIPPED = 0.0015  # of a query's energy


@njit(cache=True, nogil=True)
def project(values: Array, axes: Array, bounds: Array) -> Array:
    """(regions, components) from a value per cell, and axes as (cells, components)."""
    features = np.zeros((len(bounds) - 1, axes.shape[1]), np.float32)
    for region in range(len(features)):
        for cell in range(bounds[region], bounds[region + 1]):
            value = values[np.uint64(cell)]
            if value != 0:
                for component in range(axes.shape[1]):
                    features[region, component] += value * axes[np.uint64(cell), component]
    return features


def quantise(features: Array, largest: int = _LARGEST_FEATURE) -> tuple[Array, Array]:
    """Whole numbers, and each region's step."""
    steps = np.abs(features).max(axis=1) / np.float32(largest)
    return np.rint(features / np.where(steps > 0, steps, 1)[:, None]), steps


def scan(features: Array, blocks: Sequence[tuple[Array, Array]]) -> Array:
    """The inner product of `features` with every row of the blocks.

    A block is bytes as (regions, components, rows), and their scales as (regions, rows). The features in which the
    query is next to zero are not read. Sums are of whole numbers, so that a row's result does not depend on its place.
    """
    energies = np.sort(np.square(features), axis=None)
    least = energies[np.searchsorted(np.cumsum(energies), _SKIPPED * energies.sum())]
    weights, steps = quantise(features * (np.square(features) >= least), _LARGEST_WEIGHT)
    weights, steps = weights.astype(np.float32), steps.astype(np.float32)
    return np.concatenate([np.empty(0, np.float32), *(_scan(*block, weights, steps) for block in blocks)])


@njit(cache=True, nogil=True, fastmath={"contract"})
def _scan(features: Array, scales: Array, weights: Array, steps: Array) -> Array:
    regions, components, rows = features.shape
    totals = np.zeros(rows, np.float32)
    sums = np.zeros(rows, np.float32)
    for region in range(regions):
        step = steps[region]
        if step == 0:
            continue
        for component in range(components):
            weight = weights[region, component]
            if weight != 0:
                for row in range(rows):
                    sums[row] += weight * np.float32(features[region, component, row])
        for row in range(rows):
            totals[row] += step * scales[region, row] * sums[row]
            sums[row] = 0
    return totals
