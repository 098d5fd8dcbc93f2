"""Slides a slab through a volume. It is a job of this service because it reads originals."""

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from brainseek.api.locate import LocateRequest, Location, Source
from brainseek.catalog.collections import find_collection
from brainseek.catalog.images import find_image
from brainseek.catalog.tables import File, Json
from brainseek.errors import InputError
from brainseek.imaging.formats import read_header, read_volume
from brainseek.imaging.scan import Scan
from brainseek.imaging.space import Space
from brainseek.imaging.volume import Header
from brainseek.intake.planning import plan_channels
from brainseek.intake.uploads import Upload
from brainseek.jobs.worker import Task
from brainseek.methods.cooccurrence import Cooccurrence
from brainseek.methods.cooccurrence.locate import locate
from brainseek.recipe import Recipe
from brainseek.storage.places import OWN
from brainseek_ingest.describing import scan_of
from brainseek_ingest.fetching import Original
from brainseek_ingest.memory import memory_for


class _Fetched(NamedTuple):
    name: str
    path: Path
    header: Header
    channel: int

    def scan(self, space: Space | None) -> Scan:
        return scan_of(read_volume(self.path), self.channel, None, space)


def run(task: Task) -> Json:
    request = LocateRequest(**task.job.payload)
    with task.backend.catalog.read() as session:
        recipe = Recipe(**find_collection(session, task.collection_id).recipe)
    method = task.backend.artifacts.method(recipe, Cooccurrence.name)
    assert isinstance(method, Cooccurrence)
    with ExitStack() as held:
        target, *examples = fetched = [
            _fetch(task, recipe, source, held.enter_context(task.backend.scratch()))
            for source in (request, *request.examples)
        ]
        held.enter_context(memory_for(task.backend, max((it.header for it in fetched), key=lambda it: it.nbytes)))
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


def _fetch(task: Task, recipe: Recipe, source: Source, scratch: Path) -> _Fetched:
    if source.upload:
        upload = Upload(task.backend, task.collection_id, source.upload)
        name, channel = upload.info().name, source.channel
        original = Original(task.backend, OWN + upload.original, name)
    else:
        with task.backend.catalog.read() as session:
            image = find_image(session, find_collection(session, task.collection_id), source.image or "")
            file = session.get_one(File, image.file_id)
        name, channel, original = image.name, image.channel, Original(task.backend, file.root, file.key)
    path = original.fetch(scratch)
    header = read_header(path)
    channel = channel or (1 if header.shape_czyx[0] == 1 else None)
    signals = plan_channels(header, None, [channel] if channel else recipe.channels, {}).signals
    if len(signals) > 1:
        raise InputError(f"{name} has several signal channels. Say which one to use.", cause="which-channel")
    return _Fetched(name, path, header, signals[0])
