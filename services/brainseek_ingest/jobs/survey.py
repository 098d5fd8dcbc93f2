"""A dry run of watching a place."""

from brainseek.api.files import NewWatch, Plan, PlannedFile
from brainseek.catalog import images
from brainseek.catalog.collections import find_collection
from brainseek.catalog.tables import Json
from brainseek.errors import ForbiddenError, InputError, NotFoundError
from brainseek.intake.names import chosen_images, sidecar_keys
from brainseek.intake.originals import sidecar_fields
from brainseek.intake.planning import plan_file
from brainseek.jobs.worker import Task
from brainseek.metadata import fields_from_name
from brainseek.recipe import Recipe
from brainseek.storage.places import is_bucket
from brainseek_ingest.fetching import Original

_DOWNLOADS = 20


def run(task: Task) -> Json:
    backend, wanted = task.backend, NewWatch(**task.job.payload)
    with backend.catalog.read() as session:
        collection = find_collection(session, task.collection_id)
    recipe = Recipe(**collection.recipe)
    grid = space.grid if (space := backend.artifacts.space(recipe)) else None
    store = backend.places.open(wanted.uri)
    entries = {entry.key: entry for entry in store.list()}
    found = chosen_images(entries, wanted.include, wanted.exclude)
    step = 1 + len(found) // _DOWNLOADS if is_bucket(wanted.uri) else 1

    def plan(name: str, size: int) -> PlannedFile:
        with backend.catalog.read() as session:
            fields = images.fields_of(session, collection, name)
        try:
            fields |= fields_from_name(wanted.name_pattern, name) if wanted.name_pattern else {}
            if sidecar := next(filter(None, map(entries.get, sidecar_keys(name))), None):
                backend.places.check_part(wanted.uri, sidecar.key)
                fields |= sidecar_fields(store, sidecar)
            with backend.scratch() as scratch:
                path = Original(backend, wanted.uri, name).fetch(scratch)
                return plan_file(name, size, path, grid, recipe.channels, fields)
        except (InputError, ForbiddenError, NotFoundError) as error:
            return PlannedFile(id=name, bytes=size, problem=str(error))

    planned: list[PlannedFile] = []
    for number, (name, parts) in enumerate(found):
        size = sum(entries[part].size for part in parts)
        like_the_last = number % step and PlannedFile(id=name, bytes=size, index_bytes=planned[-1].index_bytes)
        planned.append(like_the_last or plan(name, size))
        task.report(len(planned) / len(found))
    return Plan(files=planned).model_dump()
