"""Random faults during an ingest and a refit, under search load. `make crash-test` runs many more."""

import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

import psutil
import pytest
import redis

from brainseek.errors import NotFoundError, UnavailableError
from tests.operations.helpers import MARKS, answers, backend_of, process, running_jobs, same_as, volumes
from tests.support.servers import eventually

FAULTS = int(os.environ.get("BRAINSEEK_TEST_FAULTS", "12"))
SEED = int(os.environ.get("BRAINSEEK_TEST_SEED", "1"))
WIPE = "wipe"


def insist(call, *arguments):
    """As a caller does whose call was not acknowledged."""
    return eventually(partial(call, *arguments), tolerating=UnavailableError)


class Saboteur:
    def __init__(self, stack):
        self.stack, self.backend, self.random = stack, backend_of(stack.home), random.Random(SEED)
        self.done = Counter()
        self.interrupted = Counter()  # jobs that were running in a process when it was killed

    def plan(self, at_work):
        """The faults of one phase: two for the processes that do its work, a wipe, and three for any others."""
        targets = [*self.random.choices(at_work, k=2), WIPE, *self.random.sample(sorted(MARKS), 3)]
        self.random.shuffle(targets)
        return [partial(self._strike, target, at_work) for target in targets]

    def _strike(self, target, at_work):
        deadline, delay = time.monotonic() + 10, self.random.uniform(0, 0.1)
        while time.monotonic() < deadline and not self._jobs_in(at_work):
            time.sleep(0.01)
        time.sleep(delay)
        if target == WIPE:
            eventually(self.backend.redis.flushall, tolerating=redis.RedisError)
        else:
            victim = process(self.stack, target)
            self.interrupted.update(job.kind for job in self._jobs_in([target]))
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        self.done[target] += 1

    def _jobs_in(self, roles):
        queues = {"features" if role == "reader" else role for role in roles}
        return [job for job in running_jobs(self.backend) if job.queue in queues and job.due_at > time.time() + 1]


@contextmanager
def search_load(steady, changing, query):
    """No search may fail while the query service lives, nor give an image twice."""
    over, expected = threading.Event(), steady.search(query).hits

    def search():
        count = 0
        while not over.wait(0.1):
            try:
                assert steady.search(query).hits == expected
                with suppress(NotFoundError):
                    hits = [hit.image for hit in changing.search(query, limit=1000).hits]
                    assert len(hits) == len(set(hits))
                count += 1
            except UnavailableError as error:
                if error.cause != "no-server":
                    raise
        return count

    with ThreadPoolExecutor() as pool:
        searches = pool.submit(search)
        try:
            yield
        finally:
            over.set()
        assert searches.result() > 0


def is_settled(collection):
    """A job whose worker was killed four times is set aside by design, and here the operator retries it."""
    info = collection.info()
    if set_aside := collection.files("rejected").files:
        assert {file.cause for file in set_aside} == {"worker-lost"}
        print(f"retried {collection.retry()} files")
    elif info.failures and info.refit_due:
        assert all("worker died" in failure for failure in info.failures)
        collection.refit()
    return info.settled and not info.images.rejected


@pytest.mark.timeout(300 + 30 * FAULTS)
def test_faults_lose_nothing_and_change_no_hit(rough, small, undisturbed):
    expected, files, saboteur = answers(undisturbed, small), volumes(small), Saboteur(rough)
    while saboteur.done.total() < FAULTS:
        collection = rough.new_collection(small)
        collection.annotate_from(small / "metadata.csv")
        with search_load(undisturbed, collection, files[0].name):
            strikes = saboteur.plan(["reader", "features", "encode"])
            for added, registered, strike in zip(files[::2], files[1::2], strikes, strict=True):
                insist(collection.add_file, added)
                insist(collection.register, str(registered))
                strike()
            for strike in saboteur.plan(["long"]):
                insist(collection.refit)
                strike()
            eventually(partial(is_settled, collection), 240, tolerating=UnavailableError)

        assert dict(collection.info().images) == {"searchable": len(files), "pending": 0, "rejected": 0, "missing": 0}
        assert answers(collection, small).keys() >= {("pattern", file.name) for file in files[1:]}
        collection.wait_for(collection.refit())
        assert answers(collection, small) == same_as(expected)
        collection.delete()
        print(f"{saboteur.done.total()} faults: {dict(saboteur.done)}; jobs cut short: {dict(saboteur.interrupted)}")
    rough.cli("check")
