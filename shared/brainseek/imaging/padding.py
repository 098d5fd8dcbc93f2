"""Telling the padding that registration adds from a background that is truly black."""

import numpy as np

from brainseek.arrays import Array
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.blocks import block_means, enlarge, over_neighbours
from brainseek.imaging.space import Space

_SMALLEST_FIELD = 0.05  # of the neuropil; anything smaller is a stained structure
_FILLED = 0.85  # of the field's hull: background fills a field of view, while staining leaves gaps
_SMALLEST_CUT = 0.005  # of the neuropil; a background may well fade to black around the brain


def imaged_area(means: Array, space: Space) -> Array:
    """Where an image, averaged to the grid of the cleaned signal, has data.

    Padding is blank, reaches the edge of the volume, and surrounds a solid field of view.
    """
    finite = np.isfinite(means)
    blank = (means == 0) | (means == np.fmin.reduce(means, axis=None))
    lit = block_means((finite & ~blank).view(np.uint8), (2, 2, 2)) > 0
    between = [_between(lit, axis) for axis in range(3)]
    field, hull = np.logical_and.reduce(between), np.logical_or.reduce(between)
    neuropil = anatomy(space, 2).neuropil
    size, seen = np.count_nonzero(neuropil), np.count_nonzero(field & neuropil)
    filled = np.count_nonzero(lit & neuropil) >= _FILLED * np.count_nonzero(hull & neuropil)
    if not (filled and _SMALLEST_FIELD * size < seen < (1 - _SMALLEST_CUT) * size):
        return finite
    # The field's outermost blocks are part padding.
    return enlarge(over_neighbours(np.logical_and, field), 2, means.shape) & finite


def _between(lit: Array, axis: int) -> Array:
    """All that lies from the first to the last lit voxel along an axis."""
    onwards = np.logical_or.accumulate(lit, axis)
    return onwards & np.flip(np.logical_or.accumulate(np.flip(lit, axis), axis), axis)
