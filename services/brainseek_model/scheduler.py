"""Starts the work that is due. It only ever submits jobs that are not in hand, so several may run at once."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from sqlalchemy import select
from sqlalchemy.orm import Session

from brainseek.backend import Backend
from brainseek.catalog import generations
from brainseek.catalog.collections import lock_collection
from brainseek.catalog.tables import Collection, ImageState
from brainseek.errors import NotFoundError, UnavailableError
from brainseek.intake.watches import list_soon, watches_of
from brainseek.jobs import kinds, ledger
from brainseek.jobs.reconciler import Reconciler
from brainseek.jobs.throttle import release_due
from brainseek.logs import configure_logging
from brainseek.metrics.arrivals import ArrivalClock
from brainseek.operations import facts
from brainseek.settings import Settings

log = structlog.get_logger()

_TICK_SECONDS = 1
_QUICK_FIT_IMAGES = 200
_BACKFILL_REFIT_SECONDS = 60


def tick(backend: Backend, arrivals: ArrivalClock) -> None:
    with backend.transaction() as session:
        _schedule_cleanup(session, backend.settings.cleanup_seconds)
        collections = session.scalars(select(Collection.id)).all()
    # One transaction each, so that workers never wait for more than one collection's turn.
    for collection_id in collections:
        with _apart_from_the_others(collection_id), backend.transaction() as session:
            collection = lock_collection(session, collection_id)
            _schedule_listings(session, collection)
            release_due(session, collection)
            schedule_refit(session, collection)
            _schedule_encoding(session, collection)
            arrivals.read(session, collection)


@contextmanager
def _apart_from_the_others(collection_id: int) -> Iterator[None]:
    try:
        yield
    except UnavailableError:
        raise
    except NotFoundError:  # deleted meanwhile
        pass
    except Exception:
        log.exception("collection not scheduled", collection=collection_id)


def _schedule_cleanup(session: Session, period: float) -> None:
    last = facts.recall(session, facts.LAST_CLEANUP) or facts.recall(session, facts.INSTALLATION)
    if time.time() - last["at"] > period:
        ledger.submit(session, kinds.CLEANUP, None, subject=kinds.ALL, priority=kinds.Priority.BULK)
        facts.note(session, facts.LAST_CLEANUP, {"at": time.time()})


def _schedule_listings(session: Session, collection: Collection) -> None:
    for watch in watches_of(session, collection):
        if watch.next_listing_at <= time.time() and not ledger.is_in_hand(
            session, kinds.DISCOVER, collection.id, watch.id
        ):
            list_soon(session, watch)


def schedule_refit(session: Session, collection: Collection) -> None:
    if ledger.is_in_hand(session, kinds.REFIT, collection.id, kinds.ALL):
        return
    live = generations.live_generations(session, collection.id).values()
    just_fitted = any(time.time() - generation.created_at < _BACKFILL_REFIT_SECONDS for generation in live)
    if just_fitted and generations.files_are_pending(session, collection.id):
        return
    if generations.methods_due(session, collection):
        is_quick = not live and generations.count_present(session, collection) <= _QUICK_FIT_IMAGES
        ledger.submit(session, kinds.FIRST_FIT if is_quick else kinds.REFIT, collection.id, subject=kinds.ALL)


def _schedule_encoding(session: Session, collection: Collection) -> None:
    """Each new image submits its own encoding. This makes up for one that failed."""
    live = generations.live_generations(session, collection.id).values()
    positions = [generation.position for generation in live if generation.description_id == collection.description_id]
    if (
        positions
        and not ledger.is_in_hand(session, kinds.ENCODE, collection.id, kinds.ALL)
        and generations.count_changed(session, collection.id, min(positions), ImageState.PRESENT)
    ):
        ledger.submit(session, kinds.ENCODE, collection.id, subject=kinds.ALL)


def main() -> None:
    configure_logging("scheduler")
    backend = Backend(Settings())
    reconciler, arrivals = Reconciler(backend), ArrivalClock()
    while True:
        try:
            reconciler.reconcile()
            tick(backend, arrivals)
        except UnavailableError as error:
            log.warning("nothing scheduled", error=str(error))
        time.sleep(_TICK_SECONDS)


if __name__ == "__main__":
    main()
