"""What a route works with."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

from anyio import CapacityLimiter
from fastapi import Depends, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from sqlalchemy.orm import Session

from brainseek.api.access import Caller
from brainseek.backend import Backend
from brainseek.catalog.collections import find_collection, lock_collection
from brainseek.catalog.tables import Collection
from brainseek.intake.bundles import receive
from brainseek.search.index import Index, Indexes
from brainseek_query.gatekeeper import Gatekeeper, check_may_use

ModelT = TypeVar("ModelT", bound=BaseModel)

# More searches at once would only pass the interpreter's lock around, and push each other out of the cache.
SEARCH_THREADS = min(4, os.cpu_count() or 1)


class Services:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.indexes = Indexes(backend)
        self.gatekeeper = Gatekeeper(backend)
        self.searching = CapacityLimiter(SEARCH_THREADS)


@dataclass(frozen=True)
class Context:
    services: Services
    caller: Caller

    @property
    def backend(self) -> Backend:
        return self.services.backend

    def index(self, collection: str) -> Index:
        """Also for a collection that the body names, which the caller must be allowed to use."""
        check_may_use(self.caller, collection)
        return self.services.indexes.get(collection)

    @contextmanager
    def reading(self, collection: str) -> Iterator[tuple[Session, Collection]]:
        with self.backend.catalog.read() as session:
            yield session, find_collection(session, collection)

    @contextmanager
    def changing(self, collection: str) -> Iterator[tuple[Session, Collection]]:
        with self.backend.transaction() as session:
            yield session, lock_collection(session, collection)

    @contextmanager
    def received(self, upload: UploadFile) -> Iterator[Path]:
        """The upload as a file or folder under its own name, alone in a folder that is deleted afterwards."""
        with self.backend.scratch() as scratch:
            yield receive(upload.filename or "", upload.file, scratch)


async def _context(request: Request) -> Context:
    return Context(request.app.state.services, request.state.caller)


Here = Annotated[Context, Depends(_context)]


def parse_form_json(model: type[ModelT], text: str) -> ModelT:
    """For the JSON that travels as one field of a form, beside a file."""
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
