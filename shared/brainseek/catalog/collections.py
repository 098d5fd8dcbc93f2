"""Finding and locking collections."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from brainseek.catalog.tables import Collection
from brainseek.errors import NotFoundError


def no_such_collection(name: str) -> NotFoundError:
    return NotFoundError(f"There is no collection {name!r}. `brainseek collection list` shows those there are.")


def find_collection(session: Session, name: str) -> Collection:
    if collection := session.scalar(select(Collection).where(Collection.name == name)):
        return collection
    raise no_such_collection(name)


def lock_collection(session: Session, which: str | int) -> Collection:
    """Every change to a collection's files, images or generations starts here, so that they happen in one order."""
    column = Collection.name if isinstance(which, str) else Collection.id
    # FOR NO KEY UPDATE: rows that merely refer to the collection can still be inserted.
    locking = select(Collection).where(column == which).with_for_update(key_share=True)
    if collection := session.scalar(locking.execution_options(populate_existing=True)):
        return collection
    raise no_such_collection(str(which))
