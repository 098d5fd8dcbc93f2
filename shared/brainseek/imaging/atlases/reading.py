"""A space from a label volume, a folder of masks or a BrainGlobe atlas."""

from pathlib import Path

from brainseek.errors import InputError
from brainseek.imaging.atlases.brainglobe import is_brainglobe, read_brainglobe
from brainseek.imaging.atlases.labels import atlas_grid, label_space, label_values, read_labels
from brainseek.imaging.atlases.masks import mask_files, read_masks
from brainseek.imaging.atlases.names import Names, read_names
from brainseek.imaging.formats.kinds import AMIRA, identify
from brainseek.imaging.space import Region, Space


def read_atlas(path: Path, names: Path | None, *, space_name: str | None) -> tuple[Space, list[str]]:
    """The space with its rind, and warnings for the user. It is named after the file unless `space_name` is given."""
    name = space_name or path.name.partition(".")[0]
    if is_brainglobe(path):
        space, warnings = read_brainglobe(path, name)
    elif masks := mask_files(path):
        if names:
            raise InputError("Masks are named by their files, so a folder of them takes no names.", cause="bad-atlas")
        space, warnings = read_masks(masks, name)
    else:
        header, labels = read_labels(path)
        grid = atlas_grid(header, name)
        values = label_values(labels)
        space, warnings = label_space(name, grid, labels, values, read_names(names, values) if names else _own(path))
    return space.with_rind(), warnings


def _own(path: Path) -> Names:
    if identify(path) != AMIRA:
        return Names({})
    from brainseek.imaging.formats.amira import read_materials

    return Names({value: Region(name) for value, name in read_materials(path).items()})
