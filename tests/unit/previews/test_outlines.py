import numpy as np
import pytest
from matplotlib.path import Path

from brainseek.imaging.grid import Grid
from brainseek.imaging.outlines import brain_outline, region_outlines
from brainseek.imaging.space import Region, Space
from brainseek.simulation import simulated_space

SPACE = simulated_space().with_rind()


def overlap(polygons, silhouette):
    """Intersection over union."""
    centres_um = (np.argwhere(np.ones_like(silhouette))[:, ::-1] + 0.5) * 2.5
    inside = np.logical_xor.reduce([Path(polygon).contains_points(centres_um) for polygon in polygons])
    return (inside & silhouette.ravel()).sum() / (inside | silhouette.ravel()).sum()


@pytest.mark.parametrize(
    ("view", "project"),
    [("front", lambda mask: mask.any(0)), ("top", lambda mask: mask.any(1)), ("side", lambda mask: mask.any(2).T)],
)
def test_outlines_enclose_the_silhouettes_as_the_previews_show_them(view, project):
    for region in SPACE.select(["ME_R", "AL_L", "FB"]):
        assert overlap(region_outlines(SPACE, view)[region], project(SPACE.labels == region + 1)) > 0.92
    assert overlap(brain_outline(SPACE, view), project(SPACE.labels > 0)) > 0.98


def test_a_region_without_voxels_has_no_polygons():
    labels = np.full((4, 4, 4), 2, np.uint8)
    space = Space("test", Grid(labels.shape, (2.5, 2.5, 2.5)), labels, (Region("absent"), Region("all")))
    assert [len(polygons) for polygons in region_outlines(space, "front")] == [0, 1]
