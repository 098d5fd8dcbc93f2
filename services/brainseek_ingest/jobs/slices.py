"""Reads an original for the slice viewer."""

from brainseek.api.locate import Source
from brainseek.catalog.collections import find_collection
from brainseek.catalog.tables import Json
from brainseek.imaging import stacks
from brainseek.jobs.worker import Task
from brainseek.recipe import Recipe
from brainseek_ingest.memory import memory_for
from brainseek_ingest.sources import fetch_source


def run(task: Task) -> Json:
    backend, key = task.backend, f"{task.results_folder}/slices.nrrd"
    with backend.catalog.read() as session:
        recipe = Recipe(**find_collection(session, task.collection_id).recipe)
    with backend.scratch() as scratch:
        original = fetch_source(task, recipe, Source(**task.job.payload), scratch)
        with memory_for(backend, original.header):
            scan = original.scan(backend.artifacts.space(recipe))
            calibrated = bool(scan.space or original.header.voxel_size_um_zyx)
            backend.objects.put(key, stacks.as_nrrd(*stacks.reduced(scan.voxels, scan.grid), calibrated=calibrated))
    return {"key": key}
