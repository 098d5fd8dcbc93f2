"""Keeps the broker in step with the ledger, whatever happened to workers or to Redis."""

import time

import redis
from sqlalchemy import update

from brainseek.backend import Backend
from brainseek.catalog.tables import Job, JobState
from brainseek.jobs import ledger
from brainseek.jobs.kinds import Queue

_DELIVERY_SECONDS = 3  # from leaving the queue to being claimed


def reconcile(backend: Backend) -> None:
    drained = _drained_queues(backend)
    with backend.transaction() as session:
        for job in ledger.running(session, expired_only=True):
            ledger.retry_or_fail(session, job, "worker-lost", "The worker died or hung on it, perhaps out of memory.")
        # A published job that is in no queue and with no worker was lost. A needless second message does no harm.
        session.execute(
            update(Job)
            .where(Job.state == JobState.PUBLISHED, Job.queue.in_(drained))
            .where(Job.due_at < time.time() - _DELIVERY_SECONDS)
            .values(state=JobState.WAITING)
        )
        for queue in Queue:
            ledger.stir(session, queue)


def _drained_queues(backend: Backend) -> list[Queue]:
    try:
        return [queue for queue in Queue if not backend.redis.exists(queue)]
    except redis.RedisError:
        return []
