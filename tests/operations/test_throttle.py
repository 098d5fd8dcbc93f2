import time

import pytest
from sqlalchemy import event, func, insert, select

from brainseek.catalog.collections import lock_collection
from brainseek.catalog.tables import Collection, Job, JobState
from brainseek.jobs import kinds, ledger, throttle
from tests.operations.helpers import backend_of, volumes
from tests.support.servers import eventually


def test_reading_can_be_paused_throttled_and_resumed(rough, small, fresh, undisturbed):
    rough.cli("pause", fresh.name)
    fresh.watch(small / "volumes")
    eventually(lambda: fresh.info().images.pending == 12)
    assert undisturbed.search_file(volumes(small)[0]).hits
    assert fresh.files("pending").total == 12

    started = time.monotonic()
    rough.cli("throttle", fresh.name, "60")
    read = eventually(lambda: (count := fresh.images().total) >= 2 and count)
    assert read <= 1 + time.monotonic() - started
    rough.cli("resume", fresh.name)
    assert fresh.wait().images.searchable == 12


@pytest.fixture
def backlog(tmp_path):
    """A catalog in which the first of two collections has 40,000 files to read."""
    backend = backend_of(tmp_path)
    backend.prepare()
    job = {"collection_id": 1, "kind": "describe", "queue": "features", "payload": {}, "priority": 1, "due_at": 0}
    with backend.catalog.write() as session:
        session.add_all(Collection(name=name, recipe={}, description_id="") for name in "ab")
        session.flush()
        session.connection().execute(insert(Job), [job | {"state": JobState.WAITING}] * 40_000)
    return backend.catalog


def test_a_paused_backlog_costs_other_jobs_nothing(backlog):
    with backlog.write() as session:
        throttle.set_throttle(session, lock_collection(session, "a"), 0)
    steps = []
    event.listen(backlog.engine, "checkout", lambda raw, *_: raw.set_progress_handler(lambda: steps.append(1), 100))
    with backlog.write() as session:
        ledger.submit(session, kinds.DESCRIBE, 1)
        other = ledger.submit(session, kinds.DESCRIBE, 2, priority=kinds.Priority.BULK)
        throttle.release_due(session, lock_collection(session, "a"))
        assert ledger.take_for_publishing(session) == [("features", other)]
    assert len(steps) < 100  # hundreds of SQLite's instructions; to step over the backlog takes thousands


@pytest.mark.parametrize("rate", [0.5, 45, 1200])
def test_the_rate_is_kept(backlog, monkeypatch, rate):
    clock = [time.time()]
    monkeypatch.setattr(throttle.time, "time", lambda: clock[0])
    with backlog.write() as session:
        throttle.set_throttle(session, collection := lock_collection(session, "a"), rate)
        for _ in range(120):
            clock[0] += 1.05
            throttle.release_due(session, collection)
            session.execute(Job.__table__.delete().filter_by(state=JobState.WAITING, queue="features"))
        read = 40_000 - session.scalar(select(func.count(Job.id)))
    assert read == pytest.approx(rate * 126 / 60, abs=1.01)
