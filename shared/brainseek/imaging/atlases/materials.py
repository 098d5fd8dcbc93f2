"""The names that a label volume brings itself: the Materials of an Amira label field."""

from collections.abc import Collection
from pathlib import Path

from brainseek.errors import InputError
from brainseek.imaging.atlases.names import Names
from brainseek.imaging.formats.amira import read_materials
from brainseek.imaging.formats.kinds import AMIRA, identify
from brainseek.imaging.space import Region


def own_names(path: Path, values: Collection[int]) -> Names:
    """Amira numbers materials by their order, from the exterior at 0. Other writers mean the Id: `values` decide."""
    materials = read_materials(path) if identify(path) == AMIRA else []
    by_order = {value: Region(name) for value, (name, _) in enumerate(materials)}
    by_id = {value: Region(name) for name, value in materials if value is not None}
    if any(name == "Exterior" and value for name, value in materials):
        return Names(by_order)  # the exterior is 0 in every label field, so these Ids are no voxel values
    order_fits, ids_fit = (sum(value in regions for value in values) for regions in (by_order, by_id))
    if order_fits == ids_fit and any(by_order.get(value) != by_id.get(value) for value in values):
        message = "The Materials' order and their Ids name the labels differently. Give a table of names as --names."
        raise InputError(message, cause="bad-atlas")
    return Names(by_id if ids_fit >= order_fits else by_order)
