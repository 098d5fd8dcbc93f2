"""Makes the colour-depth MIP of an original, at the resolution of the collection's template."""

from brainseek.api.locate import Source
from brainseek.catalog.tables import Json
from brainseek.imaging import colour_depth
from brainseek.jobs.worker import Task
from brainseek.search.pictures import as_png
from brainseek_ingest.sources import read_source


def run(task: Task) -> Json:
    key = f"{task.results_folder}/colour-depth.png"
    with read_source(task, Source(**task.job.payload)) as (_, scan):
        task.backend.objects.put(key, as_png(colour_depth.encode(scan.voxels)))
    return {"key": key}
