"""A space's regions on the grid of the cleaned signal, or on a coarser one."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from brainseek.arrays import Array
from brainseek.imaging.grid import Grid
from brainseek.imaging.signal import PITCH_UM
from brainseek.imaging.space import RIND, Space


class Anatomy(NamedTuple):
    grid: Grid
    labels: Array  # as in the space
    neuropil: Array  # bool: in any region but the rind


@lru_cache(maxsize=12)
def anatomy(space: Space, factor: int = 1) -> Anatomy:
    """On blocks of `factor` voxels of the cleaned signal along each axis."""
    fine = space.grid.binned(PITCH_UM)
    z, y, x = fine.voxel_um
    grid = fine.binned((factor * z, factor * y, factor * x))
    labels = space.labels_on(grid)
    is_neuropil = np.array([False, *(region.name.upper() != RIND for region in space.regions)])
    return Anatomy(grid, labels, is_neuropil[labels])
