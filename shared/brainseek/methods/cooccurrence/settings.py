"""What a collection can choose. The bins are the paper's by default."""

from typing import Literal

import numpy as np
from pydantic import Field, FiniteFloat

from brainseek.arrays import Array
from brainseek.imaging.grid import Grid
from brainseek.methods.cooccurrence.texture import Bins

_PAPER_STEP_UM = 1000.0

Corner = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class CooccurrenceSettings(Bins):
    metric: Literal["hellinger", "l2"] = "hellinger"
    step_um: float | None = Field(
        None, ge=1e-3, le=1e6, description="The width of a distance bin. Without it, it suits the voxel size"
    )
    box: tuple[Corner, Corner] | None = Field(
        None, description="Two opposite corners (x, y, z) in um: only this part of each image counts"
    )

    def step_on(self, grid: Grid) -> float:
        """1 mm for a medical scanner; for a microscope, the power of ten that is nearest to the voxel size."""
        if self.step_um:
            return self.step_um
        return 10.0 ** round(np.log10(grid.finest_um)) if grid.is_microscopic else _PAPER_STEP_UM

    def coordinates(self, shares: Array) -> Array:
        """The point whose Euclidean distances are those of the metric."""
        return np.sqrt(shares) if self.metric == "hellinger" else shares
