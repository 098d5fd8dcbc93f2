"""Jobs as their callers see them."""

import time

from sqlalchemy.orm import Session

from brainseek.api.base import JobInfo
from brainseek.backend import Backend
from brainseek.catalog.tables import Job, JobState, Json
from brainseek.errors import InputError, NotFoundError, UnavailableError
from brainseek.jobs import ledger
from brainseek.jobs.kinds import Kind

_PATIENCE_SECONDS = 120  # for a worker to take the job


def job_info(job: Job) -> JobInfo:
    return JobInfo.model_validate(job, from_attributes=True)


def find_job(session: Session, collection_id: int, job_id: int) -> Job:
    if (job := session.get(Job, job_id)) and job.collection_id == collection_id:
        return job
    raise NotFoundError(f"This collection has no job {job_id}. Finished jobs expire.")


def start(backend: Backend, kind: Kind, collection_id: int, payload: Json, *, subject: object = None) -> JobInfo:
    with backend.transaction() as session:
        job_id = ledger.submit(session, kind, collection_id, payload, subject=subject)
        return job_info(session.get_one(Job, job_id))


def run_now(backend: Backend, kind: Kind, collection_id: int, payload: Json) -> Json:
    """The result of a job that a user is waiting for."""
    job_id, started = start(backend, kind, collection_id, payload).id, time.monotonic()
    while True:
        with backend.catalog.read() as session:
            job = find_job(session, collection_id, job_id)
        if job.state == JobState.DONE:
            return job.result or {}
        if job.state == JobState.FAILED:
            raise InputError(job.error or "", cause=job.cause)
        waited = time.monotonic() - started
        if waited > _PATIENCE_SECONDS and job.state != JobState.RUNNING:
            raise UnavailableError(job.error or "No worker is free to read the file. `brainseek status` shows why.")
        time.sleep(min(0.5, 0.005 + waited / 30))
