"""Watched folders and bucket prefixes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import unquote_plus

from sqlalchemy import select
from sqlalchemy.orm import Session

from brainseek.api.files import BucketEvents, NewWatch
from brainseek.backend import Backend
from brainseek.catalog.collections import lock_collection
from brainseek.catalog.tables import Collection, Watch
from brainseek.errors import ConflictError, InputError, NotFoundError, UnavailableError
from brainseek.imaging.formats.filesets import stands_alone
from brainseek.jobs import kinds, ledger
from brainseek.metadata import fields_from_name
from brainseek.storage.places import is_bucket, lies_in, normalise


def check_place(backend: Backend, wanted: NewWatch) -> str:
    """The place's URI, once it is known to be allowed and there, so that a typing error shows at once."""
    uri = normalise(wanted.uri)
    backend.places.check_allowed(uri, by_admin=True)
    if not is_bucket(uri) and Path(uri).is_file():
        raise InputError(f"{uri} is a file. Watch its folder, or upload it with `brainseek add`.", cause="bad-path")
    if wanted.name_pattern:
        fields_from_name(wanted.name_pattern, "")
    try:
        next(backend.places.open(uri).list(), None)
    except UnavailableError as error:
        raise InputError(str(error), cause="unreachable") from error
    return uri


def start_watching(backend: Backend, collection_name: str, wanted: NewWatch) -> Watch:
    """Watching a place again changes its patterns and lists it now."""
    uri = check_place(backend, wanted)
    with backend.transaction() as session:
        collection = lock_collection(session, collection_name)
        watch = Watch(collection_id=collection.id, uri=uri)
        for other in watches_of(session, collection):
            if other.uri == uri:
                watch = other
            elif lies_in(uri, other.uri) or lies_in(other.uri, uri):
                raise ConflictError(f"{uri} overlaps {other.uri}, which is watched: files would be indexed twice.")
        watch.include, watch.exclude, watch.name_pattern = wanted.include, wanted.exclude, wanted.name_pattern
        watch.listed_at, watch.requests = None, (watch.requests or 0) + 1
        session.add(watch)
        session.flush()
        list_soon(session, watch)
    return watch


def watches_of(session: Session, collection: Collection) -> Sequence[Watch]:
    return session.scalars(select(Watch).where(Watch.collection_id == collection.id).order_by(Watch.id)).all()


def find_watch(session: Session, collection: Collection, number: int) -> Watch:
    if (watch := session.get(Watch, number)) and watch.collection_id == collection.id:
        return watch
    raise NotFoundError(f"The collection {collection.name} has no watch number {number}.")


def list_soon(session: Session, watch: Watch) -> None:
    ledger.submit(session, kinds.DISCOVER, watch.collection_id, {"watch": watch.id}, subject=watch.id)


def confirm_removals(session: Session, watch: Watch) -> None:
    """The operator's word holds for as many files as they were told of, and no more."""
    ledger.submit(session, kinds.DISCOVER, watch.collection_id, {"watch": watch.id, "confirmed": watch.held_removals})
    watch.listed_at, watch.requests = None, watch.requests + 1


def notice_events(backend: Backend, events: BucketEvents, collections: Iterable[str] | None) -> int:
    """Looks at once at the objects that the events name. What they say of them is not trusted."""
    looks = 0
    with backend.transaction() as session:
        watches = select(Watch).join(Collection)
        for watch in session.scalars(
            watches if collections is None else watches.where(Collection.name.in_(collections))
        ):
            for record in events.records:
                uri = f"s3://{record.s3.bucket.name}/{unquote_plus(record.s3.object.key)}"
                key = uri.removeprefix(f"{watch.uri}/")
                if key != uri and key.isprintable() and (stands_alone(key) or key.endswith(".json")):
                    payload = {"watch": watch.id, "key": key}
                    ledger.submit(session, kinds.DISCOVER, watch.collection_id, payload, subject=f"{watch.id}/{key}")
                    looks += 1
    return looks
