"""A cartoon of the adult fly brain, in which every neuropil is an ellipsoid."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from brainseek.arrays import Array
from brainseek.imaging.grid import Grid, Lengths
from brainseek.imaging.space import Region, Space

EXTENT_UM = (160.0, 300.0, 620.0)
MIDLINE_UM = EXTENT_UM[2] / 2


@dataclass(frozen=True)
class Neuropil:
    name: str
    title: str
    centre_um: Lengths
    radii_um: Lengths
    tilt_deg: float = 0.0  # about z, in the front view

    @property
    def paired(self) -> bool:
        return self.centre_um[2] != MIDLINE_UM

    @property
    def axes_um(self) -> Array:
        """The three half-axes as rows: they take the unit ball to the neuropil."""
        cos, sin = np.cos(np.radians(self.tilt_deg)), np.sin(np.radians(self.tilt_deg))
        return np.diag(self.radii_um) @ [[1, 0, 0], [0, cos, -sin], [0, sin, cos]]

    def mirrored(self) -> Self:
        z, y, x = self.centre_um
        return replace(self, centre_um=(z, y, 2 * MIDLINE_UM - x), tilt_deg=-self.tilt_deg)


# The fly's right side, which lies at low x, and the midline. Where two overlap, the later one wins.
NEUROPILS = (
    Neuropil("ME", "medulla", (85, 158, 62), (48, 92, 42), 8),
    Neuropil("LO", "lobula", (92, 162, 122), (32, 56, 25), 4),
    Neuropil("LOP", "lobula plate", (132, 158, 106), (12, 52, 22), 6),
    Neuropil("GNG", "gnathal ganglia", (78, 240, 310), (50, 42, 68)),
    Neuropil("SPS", "superior posterior slope", (115, 168, 268), (28, 38, 42)),
    Neuropil("PLP", "posterior lateral protocerebrum", (112, 138, 196), (28, 40, 36)),
    Neuropil("AVLP", "anterior ventrolateral protocerebrum", (56, 146, 190), (36, 48, 38), -10),
    Neuropil("WED", "wedge", (72, 196, 228), (28, 24, 32), 25),
    Neuropil("SLP", "superior lateral protocerebrum", (84, 66, 220), (34, 32, 38), -25),
    Neuropil("SMP", "superior medial protocerebrum", (66, 56, 277), (42, 31, 32)),
    Neuropil("LH", "lateral horn", (108, 84, 180), (26, 28, 25)),
    Neuropil("LAL", "lateral accessory lobe", (66, 148, 256), (20, 25, 28)),
    Neuropil("AOTU", "anterior optic tubercle", (36, 92, 212), (14, 14, 17)),
    Neuropil("MB_CA", "calyx of the mushroom body", (128, 72, 240), (19, 22, 27)),
    Neuropil("MB_PED", "pedunculus of the mushroom body", (80, 104, 240), (46, 10, 10)),
    Neuropil("MB_VL", "vertical lobe of the mushroom body", (38, 70, 246), (14, 42, 12), 6),
    Neuropil("MB_ML", "medial lobe of the mushroom body", (34, 112, 274), (15, 15, 35), 8),
    Neuropil("AL", "antennal lobe", (36, 168, 273), (26, 35, 33)),
    Neuropil("PB", "protocerebral bridge", (126, 88, 310), (9, 8, 44)),
    Neuropil("FB", "fan-shaped body", (92, 108, 310), (18, 22, 46)),
    Neuropil("EB", "ellipsoid body", (62, 124, 310), (12, 20, 23)),
)


def simulated_space(voxel_um: float = 2.5) -> Space:
    """The cartoon on a grid of cubic voxels. Like an atlas from a file, it has no rind yet."""
    shape = np.rint(np.divide(EXTENT_UM, voxel_um))
    origin_um = (EXTENT_UM - (shape - 1) * voxel_um) / 2
    grid = Grid.from_array(np.array([shape, [voxel_um] * 3, origin_um]))
    return Space("simulated-fly", grid, *draw_neuropils(grid))


def draw_neuropils(grid: Grid) -> tuple[Array, tuple[Region, ...]]:
    labels = np.zeros(grid.shape, np.uint8)
    regions: list[Region] = []
    for neuropil in NEUROPILS:
        sides = {"_R": neuropil, "_L": neuropil.mirrored()} if neuropil.paired else {"": neuropil}
        for suffix, side in sides.items():
            regions.append(Region(side.name + suffix, side.title))
            z, y, x = (grid.centres_um(axis) - side.centre_um[axis] for axis in range(3))
            in_plane = np.stack(np.meshgrid(y, x, indexing="ij"), axis=-1) @ np.linalg.inv(side.axes_um[1:, 1:])
            room = 1 - (z / side.radii_um[0]) ** 2
            labels[np.square(in_plane).sum(axis=-1) < room[:, None, None]] = len(regions)
    return labels, tuple(regions)
