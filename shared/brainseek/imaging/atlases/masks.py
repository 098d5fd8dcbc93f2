"""A folder with one mask for each region. Masks may overlap."""

from pathlib import Path

import numpy as np

from brainseek.arrays import Array
from brainseek.errors import InputError
from brainseek.imaging.atlases.labels import MAX_REGIONS, atlas_grid, read_labels, some
from brainseek.imaging.formats.filesets import find_images
from brainseek.imaging.formats.kinds import DICOM, SUFFIXES, is_zarr
from brainseek.imaging.grid import Grid
from brainseek.imaging.space import Region, Space
from brainseek.metadata.fields import clean_text

_NOT_MASKS = (*DICOM.suffixes, ".png", ".jpg", ".jpeg")
# A mask holds another if it has this much of it. Neighbours that were smoothed apart share far less.
_CONTAINED = 0.9


def mask_files(folder: Path) -> dict[str, Path]:
    """The masks by region name: that of the file, or of its folder where all files are called the same."""
    if not folder.is_dir() or is_zarr(folder):
        return {}
    found = find_images(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    paths = [folder / image.name for image in found if not image.name.lower().endswith(_NOT_MASKS)]
    if len(paths) > MAX_REGIONS:
        raise InputError(f"The folder has more than {MAX_REGIONS:,} masks.", cause="bad-atlas")
    by_folder = len(paths) > 1 and len({path.name for path in paths}) == 1
    masks: dict[str, Path] = {}
    for path in paths:
        name = clean_text(path.parent.name if by_folder else _stem(path.name))
        if masks.setdefault(name, path) != path:
            raise InputError(f"{masks[name].name} and {path.name} are both masks of {name}.", cause="bad-atlas")
    return masks


def read_masks(masks: dict[str, Path], space_name: str) -> tuple[Space, list[str]]:
    """A shared voxel goes to the smallest mask. A mask that holds others becomes a group of them and its own rest."""
    grid, voxels = _read_all(masks, space_name)
    warnings = []
    if empty := [name for name in masks if not len(voxels[name])]:
        warnings.append(f"These masks are empty, and are left out: {some(empty)}.")
    names = sorted((name for name in masks if name not in empty), key=lambda name: len(voxels[name]))
    if not names:
        raise InputError("The atlas has no regions: all its masks are empty.", cause="bad-atlas")

    owners = np.zeros(grid.shape, np.min_scalar_type(len(names)))
    for number, name in reversed(list(enumerate(names, 1))):
        owners.ravel()[voxels[name]] = number
    shared = np.array([np.bincount(owners.ravel()[voxels[name]], minlength=len(names) + 1)[1:] for name in names])
    sizes = shared.diagonal()
    holds = (shared >= _CONTAINED * sizes) & (sizes > 0)
    holds[~holds.any(axis=1)] = (shared > 0)[~holds.any(axis=1)]  # all of it went to masks that it only cuts across

    kept = sorted(np.flatnonzero(sizes).tolist(), key=names.__getitem__)
    members = {name: np.flatnonzero(row[kept]).tolist() for name, row in zip(names, holds, strict=True)}
    groups = {name: members[name] for i, name in enumerate(names) if len(members[name]) > 1 or not sizes[i]}
    regions = tuple(_rest(names[i]) if names[i] in groups else Region(names[i]) for i in kept)
    if cut := [name for i, name in enumerate(names) if shared[i, holds[i]].sum() < _CONTAINED * len(voxels[name])]:
        warnings.append(f"These masks overlap smaller ones, which keep the shared voxels: {some(cut)}.")
    numbers = np.zeros(len(names) + 1, owners.dtype)
    numbers[np.add(kept, 1)] = np.arange(1, len(kept) + 1)
    for plane in owners:
        plane[:] = numbers[plane]
    return Space(space_name, grid, owners, regions, groups), warnings


def _read_all(masks: dict[str, Path], space_name: str) -> tuple[Grid, dict[str, Array]]:
    """Each mask as the flat indices of its voxels."""
    grids, voxels = [], {}
    for name, path in masks.items():
        try:
            header, mask = read_labels(path)
            grids.append(atlas_grid(header, space_name))
        except InputError as error:
            raise type(error)(f"{path.name}: {error}", cause=error.cause) from error
        if not np.allclose(grids[-1].to_array(), grids[0].to_array(), rtol=1e-3, atol=1e-3):
            message = f"The mask {name} has {grids[-1]}, and {next(iter(masks))} has {grids[0]}. All need one grid."
            raise InputError(message, cause="bad-atlas")
        # Half the maximum is the edge of a mask that was smoothed or interpolated.
        voxels[name] = np.flatnonzero(mask > max(0, np.nanmax(mask) / 2)).astype(np.min_scalar_type(mask.size))
    return grids[0], voxels


def _rest(name: str) -> Region:
    """MB_R gives MB.rest_R, which still pairs with its twin."""
    stem = Region(name).stem
    return Region(f"{stem}.rest{name[len(stem) :]}", f"{name} outside its parts")


def _stem(name: str) -> str:
    length = max((len(suffix) for suffix in SUFFIXES if name.lower().endswith(suffix)), default=0)
    return name[: len(name) - length].removesuffix(".ome")
