"""From raw voxels to the cleaned signal."""

import numpy as np
from scipy import ndimage

from brainseek.arrays import Array
from brainseek.imaging.signal import PITCH_UM, Signal
from brainseek.imaging.space import Space


def clean(voxels: Array, space: Space, *, projected: bool = False) -> Signal:
    grid = space.grid.binned(PITCH_UM)
    binned = voxels.astype(np.float32)
    for axis, factor in enumerate(space.grid.bin_factors(PITCH_UM)):
        binned = np.add.reduceat(binned, np.arange(0, binned.shape[axis], factor), axis)
    if not projected:
        binned -= ndimage.grey_opening(binned, 5)
        binned = np.maximum(0, binned - 3 * np.percentile(binned, 90))
    values = np.ceil(255 * np.sqrt(binned / max(binned.max(), 1e-9))).astype(np.uint8)
    return Signal(grid, values, np.ones(grid.shape, bool))
