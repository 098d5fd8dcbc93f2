"""Starts the work that is due. It only ever submits jobs that are not in hand, so several may run at once."""

import time

import structlog
from sqlalchemy import select
from sqlalchemy.orm import Session

from brainseek.backend import Backend
from brainseek.catalog import generations
from brainseek.catalog.tables import Collection, ImageState, Watch
from brainseek.errors import UnavailableError
from brainseek.intake.watches import list_soon
from brainseek.jobs import kinds, ledger
from brainseek.jobs.reconciler import reconcile
from brainseek.logs import configure_logging
from brainseek.settings import Settings

log = structlog.get_logger()

_TICK_SECONDS = 1
_QUICK_FIT_IMAGES = 200
_BACKFILL_REFIT_SECONDS = 60


def tick(backend: Backend) -> None:
    reconcile(backend)
    with backend.transaction() as session:
        for watch in session.scalars(select(Watch).where(Watch.next_listing_at <= time.time())).all():
            if not ledger.is_in_hand(session, kinds.DISCOVER, watch.collection_id, watch.id):
                list_soon(session, watch)
        for collection in session.scalars(select(Collection)).all():
            schedule_refit(session, collection)
            _schedule_encoding(session, collection)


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
    while True:
        try:
            tick(backend)
        except UnavailableError as error:
            log.warning("nothing scheduled", error=str(error))
        time.sleep(_TICK_SECONDS)


if __name__ == "__main__":
    main()
