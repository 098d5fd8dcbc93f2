"""The state of the whole installation, for `brainseek status`, /metrics and /readyz."""

import shutil
import time
from contextlib import suppress

import redis
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from brainseek.api.operations import CollectionHealth, Overview, QueueInfo
from brainseek.backend import Backend
from brainseek.catalog.generations import live_generations
from brainseek.catalog.tables import Collection, File, FileState, Job, JobState
from brainseek.errors import NotFoundError, UnavailableError
from brainseek.jobs import ledger
from brainseek.jobs.kinds import HELD, SCHEDULER, Queue
from brainseek.metrics.timings import summed
from brainseek.operations import facts, presence
from brainseek.operations.installation import MARK
from brainseek.status import collection_info, generation_info

_FAULTS = ("internal", "worker-lost")  # a job that ended otherwise refused its input, as it should


def availability(backend: Backend) -> dict[str, bool]:
    found = {"catalog": False, "objects": False, "redis": False}
    with suppress(UnavailableError), backend.catalog.read() as session:
        found["catalog"] = bool(facts.recall(session, facts.INSTALLATION))
    with suppress(UnavailableError, NotFoundError):
        found["objects"] = bool(backend.objects.stat(MARK))
    with suppress(redis.RedisError):
        found["redis"] = bool(backend.redis.ping())
    return found


def overview(backend: Backend) -> Overview:
    free = shutil.disk_usage(backend.settings.home).free
    seen = Overview(at=time.time(), available=availability(backend), disk_free_bytes=free)
    with suppress(redis.RedisError):
        supervisors = presence.present(backend.redis)
        alive = [name for supervisor in supervisors for name in supervisor.processes]
        seen.processes = {str(name): alive.count(name) for name in ("query", *Queue, SCHEDULER)}
        seen.timings = summed(timing for supervisor in supervisors for timing in supervisor.timings)
    with suppress(UnavailableError), backend.catalog.read() as session:
        seen.queues = _queues(session, seen.at)
        collections = session.scalars(select(Collection).order_by(Collection.name)).all()
        seen.collections = [_health(session, collection) for collection in collections]
        seen.installed_at = facts.recall(session, facts.INSTALLATION).get("at")
        seen.backed_up_at = facts.recall(session, facts.LAST_BACKUP).get("at")
    return seen


def _queues(session: Session, now: float) -> list[QueueInfo]:
    queues = {name: QueueInfo(name=str(name)) for name in (*Queue, HELD)}
    groups = (
        select(Job.state, Job.queue, func.count(), func.min(Job.created_at))
        .where(Job.state.in_((*ledger.UNFINISHED, JobState.FAILED)))
        .where((Job.state != JobState.FAILED) | Job.cause.in_(_FAULTS))
        .group_by(Job.state, Job.queue)
    )
    for state, name, count, oldest in session.execute(groups):
        queue = queues.get(name, queues[HELD])
        if state == JobState.RUNNING:
            queue.running += count
        elif state == JobState.FAILED:
            queue.failed += count
        else:
            queue.waiting += count
            queue.oldest_seconds = max(queue.oldest_seconds, now - oldest)
    return list(queues.values())


def _health(session: Session, collection: Collection) -> CollectionHealth:
    causes = select(File.cause, func.count()).filter_by(collection_id=collection.id, state=FileState.REJECTED)
    return CollectionHealth(
        **dict(collection_info(session, collection)),
        rejections={str(cause): count for cause, count in session.execute(causes.group_by(File.cause))},
        live=[generation_info(generation) for generation in live_generations(session, collection.id).values()],
    )
