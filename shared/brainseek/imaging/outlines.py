"""Silhouettes of a space's regions, for a map that lies over the previews.

A polygon is (corners, 2): um to the right of a view's top left corner, and um below it. Holes are polygons too, so
they are to be filled by the even-odd rule.
"""

from functools import lru_cache

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from brainseek.arrays import Array
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.grid import Grid
from brainseek.imaging.space import Space
from brainseek.imaging.views import VIEW_AXES, View

_MARGIN = 3  # pixels around a silhouette, so that its contour closes


@lru_cache(maxsize=12)
def region_outlines(space: Space, view: View) -> list[list[Array]]:
    """The polygons of each region, in the order of `space.regions`."""
    grid, labels, _ = anatomy(space)
    sight, down, across = VIEW_AXES[view]
    silhouettes = np.zeros((len(space.regions) + 1, grid.shape[down], grid.shape[across]), bool)
    rows, columns = np.indices(silhouettes.shape[1:], sparse=True)
    silhouettes[labels.transpose(sight, down, across), rows, columns] = True
    return [_trace(silhouette, grid, view) for silhouette in silhouettes[1:]]


@lru_cache(maxsize=12)
def brain_outline(space: Space, view: View) -> list[Array]:
    """The polygons around all regions together."""
    grid, labels, _ = anatomy(space)
    return _trace(ndimage.binary_fill_holes(labels.transpose(VIEW_AXES[view]).any(axis=0)), grid, view)


def _trace(silhouette: Array, grid: Grid, view: View) -> list[Array]:
    if not silhouette.any():
        return []
    smooth = ndimage.gaussian_filter(np.pad(silhouette, _MARGIN).astype(np.float32), 0.8)
    contours = contour_generator(z=smooth).lines(smooth.max() / 2)
    _, down, across = VIEW_AXES[view]
    pixel_um = np.take(grid.voxel_um, [across, down])
    return [((np.asarray(contour)[:-1:2] + 0.5 - _MARGIN) * pixel_um).round(1) for contour in contours]
