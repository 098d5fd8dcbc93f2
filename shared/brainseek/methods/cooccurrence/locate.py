"""Finding a plane: a slab slides through a volume to where its texture is most like that of the examples."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from brainseek.arrays import Array
from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.grid import Grid
from brainseek.imaging.scan import Scan
from brainseek.methods.cooccurrence.method import Cooccurrence
from brainseek.methods.cooccurrence.model import FARTHEST
from brainseek.methods.cooccurrence.pairs import descriptor
from brainseek.methods.cooccurrence.texture import WHOLE, Texture

PAPER_SLICES = 3
MAX_SLICES = 31


@dataclass(frozen=True)
class Curve:
    """How far the slab around each slice of the target is from the query."""

    positions_um: Array
    distances: Array
    thickness_um: float

    @property
    def best(self) -> int:
        return int(self.distances.argmin())


def locate(
    method: Cooccurrence,
    target: Scan,
    examples: Iterable[tuple[str, Scan, float]],
    axis: int = 0,
    thickness_um: float | None = None,
) -> Curve:
    """Each example is a name, an image and the position of the plane in it, in um. They are read one at a time."""
    texture, step_um = method.texture(target)
    # As in the paper, angles are left out: a slab has too few pairs to fill them.
    bins = method.settings.model_copy(update={"angles": 1})
    thickness_um = thickness_um or PAPER_SLICES * texture.grid.voxel_um[axis]

    def slab(of: Texture, centre: int) -> Array:
        reach = _reach(of.grid, axis, thickness_um)
        box = list(WHOLE)
        box[axis] = slice(max(centre - reach, 0), centre + reach + 1)
        return descriptor(of, step_um, bins, (box[0], box[1], box[2]))

    reach = _reach(texture.grid, axis, thickness_um)
    centres = np.arange(reach, texture.grid.shape[axis] - reach)
    if not len(centres):
        raise InputError(
            f"The target has {texture.grid.shape[axis]} slice(s) along {'zyx'[axis]}, and the slab needs "
            f"{2 * reach + 1}. Give a volume, another axis or a thinner slab."
        )

    wanted = []
    for name, scan, position_um in examples:
        example, own_step_um = method.texture(scan)
        if own_step_um != step_um:
            raise InputError(
                f"The example {name} has {scan.grid}, and the target {target.grid}. Their scales are too far apart: "
                "check the units of both files."
            )
        wanted.append(slab(example, _slice_at(example.grid, axis, position_um, name)))
        if not wanted[-1].any():
            raise InputError(
                f"The example {name} is blank at {'zyx'[axis]} = {position_um:g} um. Give a position in the tissue.",
                cause="empty",
            )

    point = bins.coordinates(np.mean(wanted, axis=0))
    slabs = (slab(texture, centre) for centre in centres.tolist())
    distances = np.array([np.linalg.norm(bins.coordinates(it) - point) if it.any() else FARTHEST for it in slabs])
    if (distances == FARTHEST).all():
        raise InputError("The target is blank, or has no texture in common with the examples.", cause="empty")
    return Curve(texture.grid.centres_um(axis)[centres], distances, (2 * reach + 1) * texture.grid.voxel_um[axis])


def _reach(grid: Grid, axis: int, thickness_um: float) -> int:
    """The slices on each side of a slab's middle one."""
    reach = int(thickness_um / grid.voxel_um[axis] / 2)
    if 2 * reach + 1 > MAX_SLICES:
        most = MAX_SLICES * grid.voxel_um[axis]
        raise TooLargeError(f"A slab may have {MAX_SLICES} slices. Give a thickness of up to {most:g} um.")
    return reach


def _slice_at(grid: Grid, axis: int, position_um: float, name: str) -> int:
    index = int(grid.indices(np.full(3, position_um))[axis])
    if not 0 <= index < grid.shape[axis]:
        first, last = grid.centres_um(axis)[[0, -1]]
        raise InputError(
            f"The example {name} reaches from {'zyx'[axis]} = {first:g} to {last:g} um, "
            f"so it has no plane at {position_um:g} um."
        )
    return index
