"""Reads an original for the slice viewer."""

from brainseek.api.locate import Source
from brainseek.catalog.tables import Json
from brainseek.imaging import stacks
from brainseek.jobs.worker import Task
from brainseek_ingest.sources import read_source


def run(task: Task) -> Json:
    key = f"{task.results_folder}/slices.nrrd"
    with read_source(task, Source(**task.job.payload)) as (header, scan):
        calibrated = bool(scan.space or header.voxel_size_um_zyx)
        voxels, grid = stacks.reduced(scan.voxels, scan.grid)
        task.backend.objects.put(key, stacks.as_nrrd(voxels, grid, calibrated=calibrated, upward_axes=scan.upward_axes))
    return {"key": key}
