"""The first stage: each region's principal components as bytes, and a scan of them."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from brainseek.arrays import Array

_LARGEST_FEATURE = 127
MOST_COMPONENTS = 64
_LARGEST_WEIGHT = 2**24 // (MOST_COMPONENTS * _LARGEST_FEATURE)  # so that a region's sum is exact in float32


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


def scan(features: Array, blocks: Sequence[tuple[Array, Array]], skipped: float = 0.0015) -> Array:
    """The inner product of `features` with every row of the blocks.

    A block is bytes as (regions, components, rows), and their scales as (regions, rows). The query's weakest features,
    up to the share `skipped` of its energy, are not read. Sums are of whole numbers, so a row's place has no say.
    """
    energies = np.sort(np.square(features), axis=None)
    least = energies[np.searchsorted(np.cumsum(energies), skipped * energies.sum())]
    weights, steps = quantise(features * (np.square(features) >= least), _LARGEST_WEIGHT)
    weights, steps = weights.astype(np.float32), steps.astype(np.float32)
    return np.concatenate([np.empty(0, np.float32), *(_scan(*block, weights, steps) for block in blocks)])


@njit(cache=True, nogil=True, fastmath={"contract"})
def _scan(features: Array, scales: Array, weights: Array, steps: Array) -> Array:
    regions, components, rows = features.shape
    totals = np.zeros(rows, np.float32)
    sums = np.zeros(rows, np.float32)
    used = np.zeros(components + 4, np.intp)
    factors = np.zeros(components + 4, np.float32)
    for region in range(regions):
        count = 0
        for component in range(components):
            if weights[region, component] != 0:
                used[count], factors[count] = component, weights[region, component]
                count += 1
        if count == 0:
            continue
        for spare in range(count, count + 3):
            used[spare], factors[spare] = used[count - 1], 0
        # Four at a time, since memory delivers several streams faster than one.
        for at in range(0, count, 4):
            a, b = features[region, used[at]], features[region, used[at + 1]]
            c, d = features[region, used[at + 2]], features[region, used[at + 3]]
            wa, wb, wc, wd = factors[at], factors[at + 1], factors[at + 2], factors[at + 3]
            for row in range(rows):
                first = wa * np.float32(a[row]) + wb * np.float32(b[row])
                sums[row] += first + (wc * np.float32(c[row]) + wd * np.float32(d[row]))
        step, scale = steps[region], scales[region]
        for row in range(rows):
            totals[row] += step * scale[row] * sums[row]
            sums[row] = 0
    return totals
