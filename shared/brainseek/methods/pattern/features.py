"""The first stage: each region's principal components, and their inner products with a query's.

A segment holds them twice. By feature, as bytes, a scan reads only the features that matter to its query. By row, as
whole numbers of unit length, the scan's best rows are read in full. A row's place has no say in either result.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit

from brainseek.arrays import Array, read_only

GROUP = 4  # components that the loops take at a time; a region has a multiple of it
UNIT = 32767  # the length of a row of whole numbers: the product of two fits 32 bits
_LARGEST_BYTE = 127


@njit(cache=True, nogil=True, fastmath={"contract"})
def project(values: Array, axes: Array, bounds: Array) -> Array:
    """(regions, components) from a value per cell, and axes as (cells, components)."""
    features = np.zeros((len(bounds) - 1, axes.shape[1]), np.float32)
    stained = np.empty(len(values) + 1, np.uint32)
    for region in range(len(features)):
        count = np.uint32(0)
        for cell in range(bounds[region], bounds[region + 1]):
            stained[count] = cell
            count += np.uint32(values[np.uint64(cell)] != 0)
        for first in range(0, axes.shape[1], GROUP):
            at = np.uint64(first)
            a = b = c = d = np.float32(0)
            for cell in stained[:count]:
                value, own = values[cell], axes[cell, at:]
                a, b, c, d = a + value * own[0], b + value * own[1], c + value * own[2], d + value * own[3]
            features[region, first : first + GROUP] = a, b, c, d
    return features


def as_bytes(features: Array) -> tuple[Array, Array]:
    """The features in steps of each region's own, and those steps."""
    steps = np.abs(features).max(axis=1) / np.float32(_LARGEST_BYTE)
    return np.rint(features / np.where(steps > 0, steps, 1)[:, None]).astype(np.int8), steps


def as_row(unit_features: Array) -> Array:
    return read_only(np.rint(UNIT * unit_features.ravel()).astype(np.int16))


@njit(cache=True, nogil=True)
def row_cosines(query: Array, rows: Array, chosen: Array) -> Array:
    """Between `query` and the chosen rows, all made by `as_row`."""
    found = np.empty(len(chosen), np.float32)
    for i, number in enumerate(chosen):
        row, total = rows[number], np.int32(0)
        for feature in range(len(query)):
            total = np.int32(total + np.int32(query[feature]) * np.int32(row[feature]))
        found[i] = total / UNIT**2
    return found


def scan(features: Array, blocks: Sequence[tuple[Array, Array]], skipped: float) -> Array:
    """The inner product of `features` with every row of the blocks, less the share `skipped` of its energy.

    A block is bytes as (regions, components, rows), and their scales as (regions, rows).
    """
    components = np.argsort(-np.abs(features), axis=1)
    weights = np.take_along_axis(features.astype(np.float32), components, 1).reshape(-1, GROUP)
    energies = np.square(weights).sum(axis=1)
    weakest_first = np.argsort(energies)
    read = np.sort(weakest_first[np.cumsum(energies[weakest_first]) > skipped * energies.sum()])
    groups = read * GROUP // features.shape[1], components.reshape(-1, GROUP)[read], weights[read]
    return np.concatenate([_scan(*block, *groups) for block in blocks])


@njit(cache=True, nogil=True)
def _scan(features: Array, scales: Array, regions: Array, components: Array, weights: Array) -> Array:
    """A group at a time, since memory delivers several streams faster than one."""
    totals = np.zeros(features.shape[2], np.float32)
    for group, region in enumerate(regions):
        own, scale, (i, j, k, m) = features[region], scales[region], components[group]
        a, b, c, d = own[i], own[j], own[k], own[m]
        wa, wb, wc, wd = weights[group]
        for row in range(len(totals)):
            first = wa * np.float32(a[row]) + wb * np.float32(b[row])
            totals[row] += scale[row] * (first + (wc * np.float32(c[row]) + wd * np.float32(d[row])))
    return totals
