"""An image's cleaned signal: what is left of it without offset, background and noise."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from brainseek.arrays import Array, Arrays
from brainseek.imaging.grid import Grid

PITCH_UM = 2.5


@dataclass(frozen=True, eq=False)
class Signal:
    grid: Grid  # the space's, binned to PITCH_UM
    values: Array  # uint8 (z, y, x): the square root of the brightness, on a scale of the image's own; 0 is unstained
    imaged: Array  # bool (z, y, x); False where the microscope never looked

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        grid = Grid.from_array(arrays["grid"])
        values = np.zeros(grid.shape, np.uint8)
        np.put(values, *stained_voxels(arrays))
        return cls(grid, values, imaged_voxels(arrays))

    def to_arrays(self) -> Arrays:
        """Few voxels are stained, so only their levels are kept, with a bit for each voxel."""
        stained = self.values > 0
        return {
            "grid": self.grid.to_array(),
            "stained": np.packbits(stained),
            "levels": self.values[stained],
            "imaged": np.packbits(self.imaged),
        }


def stained_voxels(arrays: Arrays) -> tuple[Array, Array]:
    """The flat indices and the values of a stored signal's stained voxels."""
    return np.flatnonzero(np.unpackbits(arrays["stained"]).view(bool)), arrays["levels"]


def imaged_voxels(arrays: Arrays) -> Array:
    shape = Grid.from_array(arrays["grid"]).shape
    return np.unpackbits(arrays["imaged"], count=int(np.prod(shape))).view(bool).reshape(shape)
