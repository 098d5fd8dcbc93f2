"""Finding and locking collections, by name or by id."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from brainseek.catalog.tables import Collection
from brainseek.errors import NotFoundError


def find_collection(session: Session, which: str | int) -> Collection:
    return _one(session, select(Collection), which)


def lock_collection(session: Session, which: str | int) -> Collection:
    """Every change to a collection's files, images or generations starts here, so that they happen in one order."""
    # FOR NO KEY UPDATE: rows that merely refer to the collection can still be inserted.
    locking = select(Collection).with_for_update(key_share=True).execution_options(populate_existing=True)
    return _one(session, locking, which)


def _one(session: Session, collections: Select[Collection], which: str | int) -> Collection:
    column = Collection.name if isinstance(which, str) else Collection.id
    if collection := session.scalar(collections.where(column == which)):
        return collection
    raise NotFoundError(f"There is no collection {which!r}. `brainseek collection list` shows those there are.")
