"""A BrainGlobe atlas folder: annotation.tiff, structures.json and metadata.json."""

import json
from pathlib import Path

import numpy as np

from brainseek.errors import InputError
from brainseek.imaging.atlases.labels import label_space, label_values, read_labels
from brainseek.imaging.atlases.names import read_names
from brainseek.imaging.grid import Grid
from brainseek.imaging.space import Space
from brainseek.metadata.sheets import read_text


def is_brainglobe(path: Path) -> bool:
    return (path / "structures.json").is_file() and (path / "annotation.tiff").is_file()


def read_brainglobe(folder: Path, space_name: str) -> tuple[Space, list[str]]:
    """Axes stay as they are stored, as in the images that are registered to it. Parent structures become groups."""
    try:
        voxel_um = np.array(json.loads(read_text(folder / "metadata.json"))["resolution"], float).reshape(3)
        if not ((voxel_um > 0) & np.isfinite(voxel_um)).all():
            raise ValueError("a length is not above 0")
    except (FileNotFoundError, ValueError, LookupError, TypeError, RecursionError) as error:
        message = "A BrainGlobe atlas needs a metadata.json whose `resolution` is three lengths in micrometres."
        raise InputError(message, cause="bad-atlas") from error
    _, labels = read_labels(folder / "annotation.tiff")
    values = label_values(labels)
    grid = Grid.from_array(np.array([labels.shape, voxel_um, np.zeros(3)]))
    return label_space(space_name, grid, labels, values, read_names(folder / "structures.json", values))
