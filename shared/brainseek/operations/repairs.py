"""Changes to the catalog that have the services make anew what is lost. Each does nothing if its row has moved on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from sqlalchemy.orm import Session

from brainseek.backend import Backend
from brainseek.catalog.collections import lock_collection
from brainseek.catalog.tables import Collection, File, FileState, Generation, Image
from brainseek.intake import files

RowT = TypeVar("RowT", File, Image, Generation)


def queue_again(backend: Backend, seen: File) -> None:
    with _changing(backend, seen) as (session, _, file):
        if file and file.state == FileState.PENDING:
            files.queue(session, file)


def describe_again(backend: Backend, seen: Image) -> None:
    with _changing(backend, seen) as (session, collection, image):
        if image and (image.folder, image.state) == (seen.folder, seen.state):
            files.describe_again(session, collection, image)


def drop_generation(backend: Backend, seen: Generation) -> None:
    with _changing(backend, seen) as (session, collection, generation):
        if generation:
            session.delete(generation)
            collection.advance()


def cut_matrix(backend: Backend, seen: Generation, segment: str) -> None:
    """Takes the generation back to before this segment, from where it catches up as after any other gap."""
    with _changing(backend, seen) as (_, collection, generation):
        if generation and segment in (ids := [part["id"] for part in generation.segments]):
            generation.segments = kept = generation.segments[: ids.index(segment)]
            generation.position = kept[-1]["until"] if kept else 0
            collection.advance()


@contextmanager
def _changing(backend: Backend, seen: RowT) -> Iterator[tuple[Session, Collection, RowT | None]]:
    """The scheduler publishes the jobs, so the services need not be running."""
    with backend.catalog.write() as session:
        collection = lock_collection(session, seen.collection_id)
        yield session, collection, session.get(type(seen), seen.id)
