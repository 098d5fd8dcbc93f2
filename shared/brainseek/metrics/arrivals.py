"""The time from a file's arrival until it can be found, read off each collection's log."""

import time

from sqlalchemy import select
from sqlalchemy.orm import Session

from brainseek.catalog.generations import searchable_until
from brainseek.catalog.tables import Collection, Image, ImageState
from brainseek.metrics.work import observe_arrival


class ArrivalClock:
    """It is as exact as it is read often."""

    def __init__(self) -> None:
        self._started = time.time()
        self._timed_until: dict[int, int] = {}

    def read(self, session: Session, collection: Collection) -> None:
        until = searchable_until(session, collection)
        timed = self._timed_until.get(collection.id, 0 if collection.created_at > self._started else until)
        if until > timed:
            found = select(Image.arrived_at, Image.state).filter_by(collection_id=collection.id)
            for arrived_at, state in session.execute(found.where(Image.version > timed, Image.version <= until)):
                if state == ImageState.PRESENT:
                    observe_arrival(collection.name, time.time() - arrived_at)
        self._timed_until[collection.id] = max(timed, until)
