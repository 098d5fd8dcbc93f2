"""OME-Zarr 0.1 to 0.5: the finest level of its one image."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import zarr

from brainseek.arrays import Array
from brainseek.errors import InputError
from brainseek.imaging.formats import body
from brainseek.imaging.formats.calibration import calibrated, reference_among
from brainseek.imaging.formats.kinds import ZARR_MARKERS, part_of
from brainseek.imaging.formats.zarr_chunks import check_chunk_files
from brainseek.imaging.formats.zarr_codecs import with_bounded_codecs
from brainseek.imaging.volume import Header


@contextmanager
def open_image(path: Path) -> Iterator[body.Opened]:
    folder, notes = _find_image(path)
    scales = notes["multiscales"][0]
    level = scales["datasets"][0]
    chunks = _node(folder, level["path"])
    array = zarr.open_array(chunks, mode="r")
    axes = [axis if isinstance(axis, dict) else {"name": axis} for axis in scales.get("axes", "tczyx")]
    letters = _letters(axes, array.shape)
    header = Header(body.shape_czyx(array.shape, letters), array.dtype)
    names = [channel.get("label") for channel in notes.get("omero", {}).get("channels", ())]
    header = replace(header, reference_channel=reference_among(names, header))
    steps = [*level.get("coordinateTransformations", ()), *scales.get("coordinateTransformations", ())]

    def read_voxels() -> Array:
        bounded = with_bounded_codecs(array)
        check_chunk_files(array, chunks)
        return body.to_czyx(np.asarray(bounded[...]), letters)

    yield _located(header, steps, letters, [axis.get("unit") for axis in axes]), read_voxels


def _node(folder: Path, name: str) -> Path:
    """The group or array of this name, once its metadata is known to lie in the folder and to be of a sane size."""
    parts = [part for marker in ZARR_MARKERS if (part := part_of(folder, f"{name}/{marker}")).is_file()]
    if not parts:
        raise InputError(f"The OME-Zarr folder lacks the metadata of {name!r}.", cause="missing-part")
    body.check_header_length(sum(part.stat().st_size for part in parts))
    return folder / name


def _find_image(path: Path) -> tuple[Path, dict[str, Any]]:
    """bioformats2raw puts each image of the original file in a group of its own, from 0."""
    for name in (".", "0"):
        folder = _node(path, name)
        attributes: dict[str, Any] = zarr.open(folder, mode="r", use_consolidated=False).attrs.asdict()
        notes = attributes.get("ome", attributes)
        if "multiscales" in notes and (name == "." or not (path / "1").exists()):
            return folder, notes
        if "bioformats2raw.layout" not in notes:
            break
    message = "This Zarr folder is not one OME-Zarr image. Name the folder in it that has `multiscales`, if any has."
    raise InputError(message, cause="unsupported")


def _letters(axes: list[dict[str, Any]], shape: tuple[int, ...]) -> str:
    names = ["c" if axis.get("type") == "channel" else str(axis["name"]).lower() for axis in axes]
    if not {"x", "y"} <= set(names):
        spatial = [i for i, axis in enumerate(axes) if axis.get("type") == "space"]
        for i, letter in zip(reversed(spatial), "xyz", strict=False):
            names[i] = letter
    letters = "".join(name if name in ("c", "z", "y", "x") else "-" for name in names)
    if any(size != 1 for letter, size in zip(letters, shape, strict=True) if letter == "-"):
        raise body.extra_axes()
    return letters


def _located(header: Header, steps: list[dict[str, Any]], letters: str, units: list[object]) -> Header:
    if not steps:
        return header
    scale, shift = np.ones(len(letters)), np.zeros(len(letters))
    for step in steps:
        scale, shift = scale * step.get("scale", 1), shift * step.get("scale", 1) + step.get("translation", 0)

    def along_zyx(values: Any, absent: object) -> list[Any]:
        return [values[letters.index(axis)] if axis in letters else absent for axis in "zyx"]

    spacing = along_zyx(scale, 0)
    return calibrated(header, spacing, along_zyx(units, None), origin_zyx=along_zyx(shift, 0))
