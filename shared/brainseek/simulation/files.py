"""A simulated screen as the files that a lab would have."""

import csv
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

import nrrd
import numpy as np
import tifffile

from brainseek.arrays import Array
from brainseek.imaging.grid import Grid
from brainseek.imaging.space import Space
from brainseek.simulation.anatomy import simulated_space
from brainseek.simulation.screen import Screen


def write_screen(
    folder: Path, *, lines: int = 12, flies_per_line: int = 3, voxel_um: float = 2.5, seed: int = 0
) -> Screen:
    """Write atlas/labels.nrrd, atlas/names.tsv, volumes/SIM000_0.tif..., neurons/type000.swc... and metadata.csv."""
    screen = Screen(simulated_space(voxel_um), seed)
    for part in ("atlas", "volumes", "neurons"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    _write_atlas(folder / "atlas", screen.space)

    metadata = [("file", "line", "sex", "source")]
    for line, replicate in product(range(lines), range(flies_per_line)):
        name = f"SIM{line:03}_{replicate}.tif"
        _write_stack(folder / "volumes" / name, screen.fly(line, replicate), screen.space.grid)
        metadata.append((name, f"SIM{line:03}", "male" if replicate % 2 else "female", "simulated"))
    _write_table(folder / "metadata.csv", metadata, csv.excel)

    for cell_type in {cell_type for line in range(lines) for cell_type in screen.types_of(line)}:
        (folder / "neurons" / f"type{cell_type:03}.swc").write_text(screen.skeleton(cell_type), encoding="utf-8")
    return screen


def _write_atlas(folder: Path, space: Space) -> None:
    header = {
        "space dimension": 3,
        "space directions": np.diag(space.grid.voxel_um[::-1]),
        "space origin": space.grid.origin_um[::-1],
        "space units": ["microns"] * 3,
    }
    nrrd.write(str(folder / "labels.nrrd"), space.labels, header, index_order="C")
    names = [(label, region.name, region.title) for label, region in enumerate(space.regions, 1)]
    _write_table(folder / "names.tsv", [("id", "name", "title"), *names], csv.excel_tab)


def _write_stack(path: Path, voxels: Array, grid: Grid) -> None:
    z_um, y_um, x_um = grid.voxel_um
    calibration = {"axes": "ZYX", "spacing": z_um, "unit": "um"}
    tifffile.imwrite(path, voxels, imagej=True, resolution=(1 / x_um, 1 / y_um), metadata=calibration)


def _write_table(path: Path, rows: Iterable[Sequence[object]], dialect: type[csv.Dialect]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, dialect, lineterminator="\n").writerows(rows)
