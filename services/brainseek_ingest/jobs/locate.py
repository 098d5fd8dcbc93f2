"""Slides a slab through a volume. It is a job of this service because it reads originals."""

from contextlib import ExitStack

from brainseek.api.locate import LocateRequest, Location
from brainseek.catalog.tables import Json
from brainseek.jobs.worker import Task
from brainseek.methods.cooccurrence import Cooccurrence
from brainseek.methods.cooccurrence.locate import locate
from brainseek_ingest.memory import memory_for
from brainseek_ingest.sources import fetch_source, recipe_of


def run(task: Task) -> Json:
    request, recipe = LocateRequest(**task.job.payload), recipe_of(task)
    method = task.backend.artifacts.method(recipe, Cooccurrence.name)
    assert isinstance(method, Cooccurrence)
    with ExitStack() as held:
        target, *examples = fetched = [
            fetch_source(task, recipe, source, held.enter_context(task.backend.scratch()))
            for source in (request, *request.examples)
        ]
        held.enter_context(memory_for(task.backend, *(source.header for source in fetched)))
        planes = (
            (example.name, example.scan(method.space), plane.position_um)
            for example, plane in zip(examples, request.examples, strict=True)
        )
        curve = locate(method, target.scan(method.space), planes, "zyx".index(request.axis), request.thickness_um)
    return Location(
        axis=request.axis,
        position_um=curve.positions_um[curve.best],
        distance=curve.distances[curve.best],
        thickness_um=curve.thickness_um,
        positions_um=curve.positions_um.tolist(),
        distances=curve.distances.tolist(),
    ).model_dump()
