"""The atlas that benchmarks index in."""

import os
from pathlib import Path

from brainseek.catalog.collections import find_collection
from brainseek.recipe import Recipe
from brainseek.simulation import write_screen
from tests.operations.helpers import backend_of

JFRC2_VOXEL_UM = 0.622088


def full_size_atlas(scratch: Path) -> dict[str, Path]:
    """The `atlas` and `names` of JFRC2 where the reference data is at hand, else of a simulated brain of its size."""
    if reference := os.environ.get("BRAINSEEK_REFERENCE_DIR"):
        folder = Path(reference, "data", "jfrc2")
    else:
        write_screen(scratch, lines=0, voxel_um=JFRC2_VOXEL_UM)
        folder = scratch / "atlas"
    return {"atlas": folder / "labels.nrrd", "names": folder / "names.tsv"}


def recipe_of(home: Path, collection: str) -> Recipe:
    with backend_of(home).catalog.read() as session:
        return Recipe(**find_collection(session, collection).recipe)
