"""The method's entry point."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import ndimage

from brainseek.arrays import Array, Arrays
from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.grid import Grid
from brainseek.imaging.scan import Scan
from brainseek.imaging.signal import PITCH_UM
from brainseek.imaging.space import Space
from brainseek.methods.base import Method
from brainseek.methods.cooccurrence.model import CooccurrenceModel
from brainseek.methods.cooccurrence.pairs import descriptor
from brainseek.methods.cooccurrence.settings import CooccurrenceSettings
from brainseek.methods.cooccurrence.texture import Box, Texture, coarsened

# A neuropil has too few stained voxels to fill the paper's bins. These retrieve better, in a fortieth of the space.
_NEUROPIL_BINS = {"intensities": 3, "gradients": 2, "angles": 3}
MAX_VOXELS = 200_000_000  # at the pitch of a step; each takes some 40 bytes while it is described


class Cooccurrence(Method[CooccurrenceSettings]):
    """A description holds the nonzero cells of each part's descriptor: the whole image, and then each region."""

    name = "cooccurrence"
    description = "pairs"
    settings_type = CooccurrenceSettings
    needs_space = False
    describes_by_settings = True
    supports = frozenset({"regions", "examples"})
    mapped = frozenset({"cells", "coordinates"})
    training_limit = 1

    def __init__(self, space: Space | None, settings: Mapping[str, Any] | None = None) -> None:
        self._of_neuropils = space is not None and space.grid.is_microscopic
        super().__init__(space, {**_NEUROPIL_BINS, **(settings or {})} if self._of_neuropils else settings)

    def describe(self, scan: Scan) -> Arrays:
        texture, step_um = self.texture(scan)
        cells, shares = [], []
        for part in self._descriptors(texture, step_um):
            cells.append(np.flatnonzero(part).astype(np.min_scalar_type(part.size)))
            shares.append(part.ravel()[cells[-1]].astype(np.float32))
        # In a space, an image without signal is a finding, which the checks flag.
        if not len(cells[0]) and self.space is None:
            raise self._no_pairs(texture, step_um)
        return {
            "sizes": np.array([len(part) for part in cells]),
            "cells": np.concatenate(cells),
            "shares": np.concatenate(shares),
            "step_um": np.array(step_um),
        }

    def texture(self, scan: Scan) -> tuple[Texture, float]:
        """With the width of a distance bin. Of a registered stack the cleaned signal counts, as most of it is noise."""
        if self._of_neuropils:
            voxels, grid = scan.signal.values, scan.signal.grid
            step_um = self.settings.step_um or max(PITCH_UM, min(scan.grid.voxel_um))
        else:
            voxels, grid, step_um = scan.voxels, scan.grid, self.settings.step_on(scan.grid)
        if np.prod(grid.binned(step_um).shape) > MAX_VOXELS:
            raise TooLargeError(
                f"In steps of {step_um:g} um, an image of {grid} has over {MAX_VOXELS:,} voxels. "
                "Crop it, or set a larger step_um."
            )
        return Texture.of(*coarsened(voxels, grid, step_um)), step_um

    def fit(self, descriptions: Sequence[Arrays], lines: Sequence[str | None]) -> Arrays:
        """There is nothing to learn."""
        return {}

    def load(self, fitted: Arrays) -> CooccurrenceModel:
        return CooccurrenceModel(self.settings)

    def _descriptors(self, texture: Texture, step_um: float) -> Iterator[Array]:
        counted = np.ones(texture.grid.shape, bool)
        if self.settings.box:
            low, high = np.sort(self.settings.box, axis=0)[:, ::-1]
            z, y, x = np.ix_(*(texture.grid.centres_um(axis) for axis in range(3)))
            counted = (low[0] <= z) & (z <= high[0]) & (low[1] <= y) & (y <= high[1]) & (low[2] <= x) & (x <= high[2])
        yield descriptor(texture, step_um, self.settings, mask=counted)
        for box, mask in _regions(self.space, texture.grid) if self.space else ():
            yield descriptor(texture, step_um, self.settings, box, mask & counted[box])

    def _no_pairs(self, texture: Texture, step_um: float) -> InputError:
        if self.settings.box:
            where = f"The box {self.settings.box} of this collection's settings holds no texture of this image"
        elif texture.foreground.any():
            where = "The image has no two bright voxels near enough to form a pair"
        else:
            where = "The image is blank, or no larger than a step"
        return InputError(
            f"{where}. Pairs lie 1 to {self.settings.distances} steps of {step_um:g} um apart, on {texture.grid}. "
            "Check the file and its voxel size, or set step_um.",
            cause="empty",
        )


@lru_cache(maxsize=2)
def _regions(space: Space, grid: Grid) -> list[tuple[Box, Array]]:
    """Each region's bounding box and its mask there. One that is too small for the grid has an empty mask."""
    labels = space.labels_on(grid)
    boxes = [box or (slice(1),) * 3 for box in ndimage.find_objects(labels, len(space.regions))]
    return [(box, labels[box] == label) for label, box in enumerate(boxes, 1)]
