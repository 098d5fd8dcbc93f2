"""Keeps the broker in step with the ledger, whatever happened to workers or to Redis."""

import json
import time

import redis
import structlog
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from brainseek.backend import Backend
from brainseek.catalog.tables import Job, JobState
from brainseek.jobs import ledger
from brainseek.jobs.kinds import Queue
from brainseek.metrics.work import observe_job

log = structlog.get_logger()
_DELIVERY_SECONDS = 3  # from leaving the queue to being claimed
_LAPSE_SECONDS = 5


class Reconciler:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._steady_since = self._last_round = 0.0

    def reconcile(self) -> None:
        looked_at, queued = time.time(), self._queued()
        with self._backend.transaction() as session:
            if self._workers_had_their_chance():
                _take_back_expired(session)
            if queued is not None:
                _take_back_lost(session, queued, looked_at - _DELIVERY_SECONDS)
            for queue in Queue:
                ledger.stir(session, queue)
        self._last_round = time.time()

    def _workers_had_their_chance(self) -> bool:
        """After an outage of the catalog or a laptop's sleep, every lease has run out, through no fault of its job."""
        now, lapse = time.time(), min(_LAPSE_SECONDS, self._backend.settings.lease_seconds)
        if now - self._last_round > lapse:
            self._steady_since = now
        return now - self._steady_since > lapse

    def _queued(self) -> set[int] | None:
        try:
            messages = [message for queue in Queue for message in self._backend.redis.lrange(queue, 0, -1)]
        except redis.RedisError:
            return None
        return {int(json.loads(message)["headers"]["id"]) for message in messages}


def _take_back_expired(session: Session) -> None:
    for job in ledger.running(session, expired_only=True):
        log.warning("job lost", job=job.id, kind=job.kind, collection=job.collection_id, attempts=job.attempts)
        observe_job(job, "lost", 0)
        ledger.retry_or_fail(session, job, "worker-lost", "The worker died or hung on it, perhaps out of memory.")


def _take_back_lost(session: Session, queued: set[int], published_before: float) -> None:
    """Those that are in no queue and with no worker. A needless second message does no harm."""
    overdue = (Job.state == JobState.PUBLISHED) & (Job.due_at < published_before)
    if lost := set(session.scalars(select(Job.id).where(overdue))) - queued:
        session.execute(update(Job).where(overdue, Job.id.in_(lost)).values(state=JobState.WAITING))
