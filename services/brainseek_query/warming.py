"""Loads collections and runs their kernels ahead of the first search."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import structlog
from sqlalchemy import select

from brainseek.api.search import SearchRequest, Shape
from brainseek.catalog.tables import Collection
from brainseek.errors import BrainSeekError
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.shapes import points_of
from brainseek.search.index import Index
from brainseek.search.searching import search
from brainseek_query.context import Services

log = structlog.get_logger()
_PAUSE_SECONDS = 1


@contextmanager
def keeping_warm(services: Services) -> Iterator[None]:
    over = threading.Event()
    tried: set[str] = set()

    def keep_warm() -> None:
        while not over.is_set():
            try:
                with suppress(BrainSeekError):
                    with services.backend.catalog.read() as session:
                        names = session.scalars(select(Collection.name)).all()
                    for name in {*names, *services.indexes.names_held()}:
                        with suppress(BrainSeekError):
                            _warm(services.indexes.get(name), tried)
            except Exception:
                log.exception("warming failed")
            over.wait(_PAUSE_SECONDS)

    threading.Thread(target=keep_warm, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _warm(index: Index, tried: set[str]) -> None:
    for method in index.generations:
        view = index.view(method)
        if view is None or view.generation.id in tried or view.valid.sum() < 2:
            continue
        tried.add(view.generation.id)
        image, space = index.directory.entries[view.slots[view.valid.argmax()]].name, view.method.space
        if space and "shape" in view.method.supports:
            grid, _, neuropil = anatomy(space)
            points = np.flip(points_of(neuropil, grid)[:50], axis=1).tolist()
            search(index, SearchRequest(method=method, shape=Shape(points=points)))
            continue
        search(index, SearchRequest(method=method, image=image))
        if space and "regions" in view.method.supports:
            search(index, SearchRequest(method=method, image=image, regions=[space.regions[0].name]))
