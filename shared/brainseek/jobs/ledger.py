"""A job's life in the catalog: waiting, published, running, and then done, failed or waiting again."""

import time
from collections.abc import Sequence

from sqlalchemy import bindparam, delete, exists, func, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session, aliased

from brainseek.catalog.tables import Collection, File, FileState, Job, JobState, Json
from brainseek.jobs.kinds import DESCRIBE, HELD, Kind, Priority

MAX_ATTEMPTS = 4
REST_AFTER_FAILURE_SECONDS = 600
WINDOW = 8  # messages per queue; a backlog waits in the catalog, where a prompt job can overtake it
UNFINISHED = (JobState.WAITING, JobState.PUBLISHED, JobState.RUNNING)

# Every job passes through these statements, and building one takes longer than running it.
_SUBMIT = {
    name: dialect.insert(Job)
    .on_conflict_do_update(index_elements=[Job.slot], set_={"slot": Job.slot})
    .returning(Job.id)
    for name, dialect in (("sqlite", sqlite), ("postgresql", postgresql))
}
_COUNT_PUBLISHED = select(func.count()).where(Job.queue == bindparam("queue"), Job.state == JobState.PUBLISHED)
_OTHER = aliased(Job)
_READY = (
    select(Job.id)
    .where(Job.queue == bindparam("queue"), Job.state == JobState.WAITING, Job.due_at <= bindparam("now"))
    .where(~exists().where(_OTHER.subject == Job.subject, _OTHER.state == JobState.RUNNING))
    .order_by(Job.priority, Job.id)
    .limit(bindparam("room"))
    .with_for_update(skip_locked=True, of=Job)
)
_PUBLISH = update(Job).where(Job.id == bindparam("job")).values(state=JobState.PUBLISHED, due_at=bindparam("now"))


def submit(
    session: Session,
    kind: Kind,
    collection_id: int | None,
    payload: Json | None = None,
    *,
    subject: object = None,
    priority: Priority = Priority.PROMPT,
    delay: float = 0,
) -> int:
    """The id of a new job, or of the one that already waits to do the same to this subject."""
    name = None if subject is None else subject_of(kind, collection_id, subject)
    throttled = kind == DESCRIBE and session.get_one(Collection, collection_id).files_per_minute is not None
    values = {
        "collection_id": collection_id,
        "kind": kind.name,
        "queue": held_queue(collection_id) if throttled else kind.queue,
        "subject": name,
        "slot": name,
        "payload": payload or {},
        "priority": priority,
        "state": JobState.WAITING,
        "due_at": time.time() + delay,
    }
    stir(session, kind.queue)
    connection = session.connection()
    return connection.execute(_SUBMIT[connection.dialect.name], values).scalar_one()


def held_queue(collection_id: int | None) -> str:
    return f"{HELD} {collection_id}"


def is_in_hand(session: Session, kind: Kind, collection_id: int | None, subject: object) -> bool:
    """Whether such a job is unfinished, or has failed so recently that another would only fail too."""
    just_failed = (Job.state == JobState.FAILED) & (Job.due_at > time.time() - REST_AFTER_FAILURE_SECONDS)
    same = Job.subject == subject_of(kind, collection_id, subject)
    # The state is tested outside the WHERE clause, so that only the index on the subject can be chosen.
    return any(session.scalars(select(Job.state.in_(UNFINISHED) | just_failed).where(same)))


def subject_of(kind: Kind, collection_id: int | None, subject: object) -> str:
    return f"{kind.name}:{collection_id}:{subject}"


def stir(session: Session, queue: str) -> None:
    """Has the queue topped up when this transaction ends."""
    session.info.setdefault("stirred", set()).add(queue)


def take_for_publishing(session: Session) -> list[tuple[str, int]]:
    """Marks as published the jobs that fit the window of each stirred queue, and gives (queue, id) of each."""
    now, taken = time.time(), []
    session.flush()
    for queue in sorted(session.info.pop("stirred", ())):
        connection = session.connection()
        room = WINDOW - connection.execute(_COUNT_PUBLISHED, {"queue": queue}).scalar_one()
        if room > 0 and (ready := connection.scalars(_READY, {"queue": queue, "now": now, "room": room}).all()):
            connection.execute(_PUBLISH, [{"job": job_id, "now": now} for job_id in ready])
            taken += [(queue, job_id) for job_id in ready]
    return taken


def claim(session: Session, job_id: int, lease_seconds: float) -> Job | None:
    """None for a message that came twice. The attempt counts before the work starts, which may kill the worker."""
    job = session.get(Job, job_id, with_for_update=True)
    if job is None or job.state != JobState.PUBLISHED:
        return None
    job.state, job.slot, job.due_at = JobState.RUNNING, None, time.time() + lease_seconds
    job.claims += 1
    job.attempts += 1
    return job


def still_held(session: Session, claimed: Job) -> Job | None:
    """The job's row, unless its lease ran out and it has moved on."""
    job = session.get(Job, claimed.id, with_for_update=True)
    return job if job and job.state == JobState.RUNNING and job.claims == claimed.claims else None


def finish(session: Session, job: Job, result: Json | None) -> None:
    """A job without a result leaves no row."""
    stir(session, job.queue)
    if job.subject:
        session.execute(delete(Job).where(Job.subject == job.subject, Job.state == JobState.FAILED))
    if result is None:
        session.delete(job)
    else:
        job.state, job.result, job.progress, job.due_at = JobState.DONE, result, 1.0, time.time()
        job.cause = job.error = None


def postpone(session: Session, job: Job, seconds: float, error: str | None = None) -> None:
    """For an outage or a shutdown, neither of which is the job's fault."""
    stir(session, job.queue)
    job.state, job.due_at, job.error = JobState.WAITING, time.time() + seconds, error
    job.attempts -= 1


def retry_or_fail(session: Session, job: Job, cause: str, error: str) -> None:
    if job.attempts < MAX_ATTEMPTS:
        stir(session, job.queue)
        job.state, job.due_at, job.error = JobState.WAITING, time.time() + job.attempts - 1, error
    else:
        fail(session, job, cause, f"{error} It was tried {job.attempts} times.")


def fail(session: Session, job: Job, cause: str, error: str) -> None:
    stir(session, job.queue)
    job.state, job.cause, job.error, job.due_at = JobState.FAILED, cause, error, time.time()
    if job.kind == DESCRIBE.name:
        session.execute(
            update(File)
            .where(File.id == job.payload["file"], File.offer == job.payload["offer"], File.state == FileState.PENDING)
            .values(state=FileState.REJECTED, cause=cause, reason=error)
        )


def running(session: Session, *, expired_only: bool) -> Sequence[Job]:
    jobs = select(Job).where(Job.state == JobState.RUNNING).with_for_update(skip_locked=True)
    return session.scalars(jobs.where(Job.due_at < time.time()) if expired_only else jobs).all()
