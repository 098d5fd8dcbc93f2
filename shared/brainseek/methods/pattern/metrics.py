"""The two inner products of images in cells: a tolerant one for whole brains, and a sharp one for neuropils."""

import numpy as np
from numba import njit

from brainseek.arrays import Array
from brainseek.methods.pattern.cells import Cells

_SOFTENING = 8.0
_SHARPENING = 0.8
_SOFT_TAPS = (0.25, 0.5, 0.25)
_SHARP_TAPS = (0.3, 0.4, 0.3)
_FAINT_SHARE = 0.05  # of a neuropil's typical energy; debris below this is not made louder
_EVENING_POWER = 0.2


class Metric:
    """Weighs each cell, and adds a share of the cells around it in its region. A negative share sharpens."""

    def __init__(self, cells: Cells, weights: Array, share: float, taps: tuple[float, float, float]) -> None:
        self.cells, self.weights = cells, weights
        self._taps = (share * np.einsum("i,j,k", taps, taps, taps)).astype(np.float32).ravel()
        self._taps[len(self._taps) // 2] += 1
        steps = np.ravel(np.ravel_multi_index(tuple(np.indices((3, 3, 3)).reshape(3, -1)), cells.padded_numbers.shape))
        self._steps = steps - steps[len(steps) // 2]

    def probe(self, values: Array) -> Array:
        """The vector whose plain dot product with an image is that image's inner product with `values`."""
        cells = self.cells
        numbers = cells.padded_numbers.ravel()
        probe = _filter(values * self.weights, cells.bounds, cells.padded_positions, numbers, self._steps, self._taps)
        return probe * self.weights

    def energies(self, values: Array) -> Array:
        """The inner product of `values` with itself, in each region."""
        return self.cells.sums(values * self.probe(values))


def symmetry(cells: Cells, values: Array, probe: Array, energies: Array) -> Array:
    """For each region, the cosine between its neuropil's staining and the mirror image of that."""
    return cells.with_partner(cells.sums(values * cells.mirrored(probe))) / (cells.with_partner(energies) + 1)


def tolerant_metric(cells: Cells) -> Metric:
    return Metric(cells, np.ones(cells.count, np.float32), _SOFTENING, _SOFT_TAPS)


def sharp_metric(cells: Cells, rarity: Array) -> Metric:
    """Within a neuropil, neurons differ in their outline and in the cells that few others reach."""
    return Metric(cells, rarity, -_SHARPENING, _SHARP_TAPS)


def region_gains(cells: Cells, energies: Array, typical: Array) -> Array:
    """Factors that give an image unit length, and its faint neuropils more say than their energy would."""
    gains = (cells.with_partner(energies + _FAINT_SHARE * typical) + 1) ** -_EVENING_POWER
    return gains / np.sqrt(np.maximum((gains**2 * energies).sum(axis=-1, keepdims=True), 1e-9))


@njit(cache=True, nogil=True)
def _filter(values: Array, bounds: Array, positions: Array, numbers: Array, steps: Array, taps: Array) -> Array:
    filtered = np.zeros(len(values) + 1, np.float32)
    for region in range(len(bounds) - 1):
        first, end = bounds[region], bounds[region + 1]
        for cell in range(first, end):
            value = values[np.uint64(cell)]
            if value != 0:
                position = positions[cell]
                for tap in range(len(taps)):
                    other = numbers[np.uint64(position + steps[tap])]
                    filtered[np.uint64(other)] += value * taps[tap] * np.float32((first <= other) & (other < end))
    return filtered[:-1]
