"""One fault at a time."""

import fcntl
import json
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from brainseek.errors import UnavailableError
from brainseek.home import RUN_LINK
from brainseek.jobs import kinds, ledger
from brainseek.jobs.reconciler import Reconciler
from brainseek_cli import watchdog
from brainseek_cli.supervisor import Child
from tests.operations.helpers import backend_of, frozen, process, running_jobs, volumes
from tests.support.servers import Valkey, eventually


def test_a_file_that_kills_its_worker_is_set_aside_and_can_be_retried(rough, small, fresh):
    backend = backend_of(rough.home)
    (rough.home / "locks").mkdir(exist_ok=True)
    with (rough.home / "locks/memory").open("a") as gate:
        fcntl.flock(gate, fcntl.LOCK_EX)  # the reader waits for memory, and is killed there
        file = fresh.add_file(volumes(small)[0])
        for attempt in range(1, ledger.MAX_ATTEMPTS + 1):
            eventually(lambda n=attempt: [job for job in running_jobs(backend, "describe") if job.attempts == n])
            process(rough, "reader").kill()
        eventually(lambda: fresh.file(file.number).cause == "worker-lost")
    assert "worker-lost 1" in rough.cli("status").stdout
    rough.cli("file", "retry", fresh.name, "--wait")
    assert fresh.info().images.searchable == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_a_full_disk_delays_files_and_rejects_none(rough, small, fresh):
    """A limit of no bytes per file fails every write, as a full disk does."""
    fresh.add_file(volumes(small)[0])
    fresh.wait()
    writers = [process(rough, "reader"), process(rough, "query")]
    rough.client.throttle(fresh.name, 0)
    fresh.add_file(volumes(small)[1])
    for writer in writers:
        writer.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
    try:
        with pytest.raises(UnavailableError):
            fresh.add_file(volumes(small)[2])
        assert fresh.search(volumes(small)[0].name).generation
        writers[1].rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        rough.client.throttle(fresh.name, None)
        time.sleep(2)
        assert fresh.info().images.pending == 1
    finally:
        for writer in writers:
            writer.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    assert dict(fresh.wait().images) == {"searchable": 2, "pending": 0, "rejected": 0, "missing": 0}


def test_a_lease_that_ran_out_during_an_outage_costs_no_try(home, monkeypatch):
    with home.catalog.write() as session:
        job = ledger.submit(session, kinds.REVIEW, 1)
        ledger.take_for_publishing(session)
        ledger.claim(session, job, 30)
    reconciler, clock = Reconciler(home), [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])

    def is_running_after(*pauses):
        for pause in pauses:
            clock[0] += pause
            reconciler.reconcile()
        return job in {each.id for each in running_jobs(home)}

    assert is_running_after(*[1] * 10, 600, 1, 1)  # the worker has its chance to renew it
    assert not is_running_after(*[1] * 5)


def test_a_worker_that_takes_no_jobs_is_killed_and_a_busy_one_is_not(home, monkeypatch):
    with home.catalog.write() as session:
        job = ledger.submit(session, kinds.REVIEW, 1)
        ledger.take_for_publishing(session)
        ledger.claim(session, job, 30)
    workers = {queue: Child(queue, ["sleep", "600"]) for queue in ("features", "long", "encode")}
    with Valkey() as valkey, ExitStack() as cleanup:
        for worker in workers.values():
            worker.start()
            cleanup.callback(worker.end, 0)
        for queue in ("features", "long"):
            valkey.client.lpush(queue, "a message")
        dog = watchdog.Watchdog(backend_of(home.settings.home, redis_url=valkey.url), [*workers.values()])
        monkeypatch.setattr(watchdog, "_PATIENCE_SECONDS", 0.2)
        eventually(lambda: dog.look() or workers["features"].process.poll(), 10)
        assert [workers[queue].process.poll() for queue in ("long", "encode")] == [None, None]


def test_searches_go_on_without_redis_and_workers(rough, small, undisturbed):
    query = volumes(small)[0].name
    expected = undisturbed.search(query).hits
    victims = [process(rough, role) for role in ("valkey", "interactive")]
    with frozen(psutil.Process(rough.process.pid)):  # so that nothing is restarted
        for victim in victims:
            victim.kill()
        eventually(lambda: not rough.http.get("/readyz").json()["redis"])
        assert undisturbed.search(query).hits == expected
        assert rough.http.get("/readyz").status_code == 200
        assert "Down: redis" in rough.cli("status", status=1).stderr
    assert undisturbed.search_file(volumes(small)[0]).hits[0].image == query


def test_readyz_notices_an_unmounted_store(rough):
    moved = (rough.home / "objects").rename(rough.home / "away")
    try:
        reply = rough.http.get("/readyz")
    finally:
        moved.rename(rough.home / "objects")
    assert (reply.status_code, reply.json()["objects"]) == (503, False)
    assert rough.http.get("/readyz").status_code == 200


def test_a_second_up_is_refused_and_a_killed_one_blocks_nothing(rough, small, fresh):
    assert "is running on" in rough.cli("up", status=1).stderr
    family, run_folder = psutil.Process(rough.process.pid).children(recursive=True), (rough.home / RUN_LINK).resolve()
    fresh.add(volumes(small)[:3])
    rough.process.kill()
    rough.__exit__()
    eventually(lambda: all(_is_gone(member) for member in family), 10)
    rough.__enter__()
    assert fresh.wait().images.searchable == 3
    assert not run_folder.exists()


def _is_gone(member):
    try:
        return member.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_logs_carry_a_job_across_services(rough, undisturbed):
    job = undisturbed.wait_for(undisturbed.refit())

    def services():
        events = [json.loads(line) for line in rough.log.read_text().splitlines() if f'"job": {job.id},' in line]
        return {event["service"] for event in events}

    eventually(lambda: services() > {"brainseek_model"}, 10)
