"""Runs jobs inside a Celery worker, and records in the ledger how each ended."""

import os
import pkgutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial

import structlog
from sqlalchemy.orm import Session

from brainseek.backend import Backend
from brainseek.catalog.tables import Job, Json
from brainseek.errors import BrainSeekError, UnavailableError
from brainseek.jobs import ledger
from brainseek.jobs.kinds import TIME_LIMIT_SECONDS, Queue
from brainseek.settings import Settings

log = structlog.get_logger()
_OUTAGE_PAUSE_SECONDS = 5


class NotYetError(Exception):
    """The job should be tried again shortly, and this try should not count."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass
class Task:
    """What a job's `run` receives. `run` returns the result to keep, or None, and must be safe to repeat."""

    backend: Backend
    job: Job
    progress: float = 0.0  # from 0 to 1; the heartbeat records it

    @property
    def collection_id(self) -> int:
        assert self.job.collection_id is not None, f"a {self.job.kind} job belongs to a collection"
        return self.job.collection_id

    @property
    def results_folder(self) -> str:
        return f"results/{self.job.id}"

    def report(self, progress: float) -> None:
        self.progress = progress


@cache
def _backend() -> Backend:
    return Backend(Settings())


def run_job(jobs_package: str, job_id: int) -> None:
    backend = _backend()
    try:
        with backend.transaction() as session:
            job = ledger.claim(session, job_id, backend.settings.lease_seconds)
    except UnavailableError as error:  # the reconciler will publish it again
        log.warning("job not claimed", job=job_id, error=str(error))
        return
    if job is not None:
        task = Task(backend, job)
        with structlog.contextvars.bound_contextvars(job=job.id, kind=job.kind):
            with _heartbeat(task):
                outcome = _attempt(task, f"{jobs_package}.{job.kind}:run")
            _record(task, outcome)


def _attempt(task: Task, handler: str) -> Callable[[Session, Job], None]:
    started = time.perf_counter()
    try:
        result: Json | None = pkgutil.resolve_name(handler)(task)
    except NotYetError as wait:
        return partial(ledger.postpone, seconds=wait.seconds)
    except (UnavailableError, OSError) as error:
        log.warning("job postponed", error=str(error))
        time.sleep(0.5)  # the rest of the queue would fail the same way
        return partial(ledger.postpone, seconds=_OUTAGE_PAUSE_SECONDS, error=str(error))
    except BrainSeekError as error:
        log.info("job refused", cause=error.cause, error=str(error))
        return partial(ledger.fail, cause=error.cause, error=str(error))
    except Exception as error:
        log.exception("job failed")
        return partial(ledger.retry_or_fail, cause="internal", error=f"{type(error).__name__}: {error}.")
    log.info("job done", seconds=round(time.perf_counter() - started, 3))
    return partial(ledger.finish, result=result)


def _record(task: Task, outcome: Callable[[Session, Job], None]) -> None:
    """Waits out an outage of the catalog: to give up would make the outage count against the job."""
    while True:
        with suppress(UnavailableError):
            with task.backend.transaction() as session:
                if job := ledger.still_held(session, task.job):
                    outcome(session, job)
            return
        time.sleep(1)


@contextmanager
def _heartbeat(task: Task) -> Iterator[None]:
    lease = task.backend.settings.lease_seconds
    deadline = time.monotonic() + TIME_LIMIT_SECONDS[Queue(task.job.queue)]
    over = threading.Event()

    def beat() -> None:
        while not over.wait(min(1.0, lease / 4)):
            if time.monotonic() > deadline:
                log.error("job ran out of time", job=task.job.id)
                os._exit(1)  # nothing gentler stops compiled code; the process is replaced and the lease runs out
            with suppress(UnavailableError), task.backend.catalog.write() as session:
                if job := ledger.still_held(session, task.job):
                    job.due_at, job.progress = time.time() + lease, task.progress

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        over.set()
