"""The first stage: each region's principal components as bytes, and a scan of them."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from brainseek.arrays import Array

_LARGEST_FEATURE = 127
_LARGEST_WEIGHT = 32767
AT_ONCE = 4  # features that the scan adds in one pass over the rows


@njit(cache=True, nogil=True)
def project(values: Array, axes: Array, bounds: Array) -> Array:
    """(regions, components) from a value per cell, and axes as (cells, components)."""
    features = np.zeros((len(bounds) - 1, axes.shape[1]), np.float32)
    for region in range(len(features)):
        own = features[region]
        for cell in range(bounds[region], bounds[region + 1]):
            value = values[np.uint64(cell)]
            if value != 0:
                axis = axes[cell]
                for component in range(len(own)):
                    own[component] += value * axis[component]
    return features


def quantise(features: Array, largest: int = _LARGEST_FEATURE) -> tuple[Array, Array]:
    """Whole numbers, and each region's step."""
    steps = np.abs(features).max(axis=1) / np.float32(largest)
    return np.rint(features / np.where(steps > 0, steps, 1)[:, None]), steps


def scan(features: Array, blocks: Sequence[tuple[Array, Array]]) -> Array:
    """The inner product of `features` with every row of the blocks.

    A block is bytes as (regions, components, rows), and their scales as (regions, rows). Only the regions that the
    query stains are read. Sums are of whole numbers, so that a row's result does not depend on its place.
    """
    weights, steps = quantise(features, _LARGEST_WEIGHT)
    weights = weights.astype(np.int16)
    return np.concatenate([np.empty(0, np.float32), *(_scan(*block, weights, steps) for block in blocks)])


@njit(cache=True, nogil=True)
def _scan(features: Array, scales: Array, weights: Array, steps: Array) -> Array:
    regions, components, rows = features.shape
    totals = np.zeros(rows, np.float32)
    sums = np.zeros(rows, np.int32)
    for region in range(regions):
        step = steps[region]
        if step == 0:
            continue
        own = features[region]
        for first in range(0, components, AT_ONCE):
            a, b, c, d = own[first], own[first + 1], own[first + 2], own[first + 3]
            wa, wb, wc, wd = weights[region, first : first + AT_ONCE]
            for row in range(rows):
                sums[row] += wa * a[row] + wb * b[row] + wc * c[row] + wd * d[row]
        scale = scales[region]
        for row in range(rows):
            totals[row] += step * scale[row] * np.float32(sums[row])
            sums[row] = 0
    return totals
