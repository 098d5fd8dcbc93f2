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
    values: Array  # uint8 (z, y, x), on a scale of the image's own; 0 is unstained
    imaged: Array  # bool (z, y, x); False where the microscope never looked

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        grid = Grid.from_array(arrays["grid"])
        imaged = np.unpackbits(arrays["imaged"], count=arrays["values"].size).view(bool).reshape(grid.shape)
        return cls(grid, arrays["values"], imaged)

    def to_arrays(self) -> Arrays:
        return {"grid": self.grid.to_array(), "values": self.values, "imaged": np.packbits(self.imaged)}
