"""Writes a live generation's features or distances, and a table that says which image each row is."""

from brainseek.api.evaluation import ExportRequest
from brainseek.catalog.tables import Json
from brainseek.evaluation.export import write_distances, write_features
from brainseek.jobs.worker import Task
from brainseek.metadata.export import csv_text
from brainseek.search.evaluations import comparing_view
from brainseek.search.index import Index

_WRITERS = {"features": write_features, "distances": write_distances}


def run(task: Task) -> Json:
    request, index = ExportRequest(**task.job.payload), Index(task.backend, task.collection_id)
    view, objects = comparing_view(index, request.method), task.backend.objects
    with task.backend.scratch() as scratch:
        _WRITERS[request.matrix](scratch / "matrix.npy", view.model, view.matrix, view.valid, task.report)
        objects.put(f"{task.results_folder}/matrix.npy", scratch / "matrix.npy")
    images = [index.directory.entries[slot] for slot in view.slots[view.valid].tolist()]
    # No metadata field has a capital, so none takes this column.
    table = csv_text({"Image": image.name, **image.fields} for image in images)
    objects.put(f"{task.results_folder}/images.csv", table.encode())
    return {"method": view.method.name, "generation": view.generation.id, "images": len(images)}
