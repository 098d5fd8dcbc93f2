"""Restarts a worker that lives, and yet takes no jobs."""

import time
from collections.abc import Sequence
from contextlib import suppress

import redis
import structlog
from sqlalchemy import select

from brainseek.backend import Backend
from brainseek.catalog.tables import Job, JobState
from brainseek.errors import UnavailableError
from brainseek.jobs.kinds import Queue
from brainseek_cli.supervisor import Child

log = structlog.get_logger()
_PATIENCE_SECONDS = 90  # a worker on a busy machine takes a while to start


class Watchdog:
    def __init__(self, backend: Backend, children: Sequence[Child]) -> None:
        self._backend = backend
        self._workers = [child for child in children if child.name in set(Queue)]
        self._heads: dict[str, bytes | str | None] = {}
        self._unheeded_since: dict[str, float] = {}

    def look(self) -> None:
        now, earlier = time.monotonic(), self._unheeded_since
        self._unheeded_since = {}
        with suppress(redis.RedisError, UnavailableError):
            self._unheeded_since = {queue: earlier.get(queue, now) for queue in self._unheeded()}
        for worker in self._workers:
            since = max(self._unheeded_since.get(worker.name, now), worker.started_at)
            if now - since > _PATIENCE_SECONDS and (process := worker.process):
                log.warning("worker takes no jobs", child=worker.name)
                process.kill()

    def _unheeded(self) -> list[str]:
        """The queues whose next message is the same as at the last look, while none of their jobs runs."""
        heads = {worker.name: self._backend.redis.lindex(worker.name, -1) for worker in self._workers}
        stuck = [queue for queue, head in heads.items() if head and head == self._heads.get(queue)]
        self._heads = heads
        if not stuck:
            return []
        with self._backend.catalog.read() as session:
            busy = set(session.scalars(select(Job.queue).where(Job.state == JobState.RUNNING)))
        return [queue for queue in stuck if queue not in busy]
