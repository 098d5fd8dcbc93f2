"""Makes the colour-depth MIP of an original, at the resolution of the collection's template."""

from brainseek.api.locate import Source
from brainseek.catalog.collections import find_collection
from brainseek.catalog.tables import Json
from brainseek.imaging import colour_depth
from brainseek.jobs.worker import Task
from brainseek.recipe import Recipe
from brainseek.search.pictures import as_png
from brainseek_ingest.memory import memory_for
from brainseek_ingest.sources import fetch_source


def run(task: Task) -> Json:
    backend, key = task.backend, f"{task.results_folder}/colour-depth.png"
    with backend.catalog.read() as session:
        recipe = Recipe(**find_collection(session, task.collection_id).recipe)
    with backend.scratch() as scratch:
        original = fetch_source(task, recipe, Source(**task.job.payload), scratch)
        with memory_for(backend, original.header):
            backend.objects.put(key, as_png(colour_depth.encode(original.scan(backend.artifacts.space(recipe)).voxels)))
    return {"key": key}
