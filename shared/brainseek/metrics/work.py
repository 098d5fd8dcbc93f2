"""What workers and the scheduler measure. Each process writes to a folder that its supervisor provides."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from prometheus_client import Histogram, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from brainseek.catalog.tables import Job

_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 30, 60, 300, 1800, 7200, 86400)

JOB_SECONDS = Histogram(
    "brainseek_job_seconds", "Time per job.", ["queue", "stage", "outcome"], buckets=_BUCKETS, registry=None
)
ARRIVAL_SECONDS = Histogram(
    "brainseek_arrival_seconds",
    "Time from a file's arrival until every method finds it.",
    ["collection"],
    buckets=_BUCKETS,
    registry=None,
)


def observe_job(job: Job, outcome: str, seconds: float) -> None:
    with suppress(OSError):  # a full disk
        JOB_SECONDS.labels(job.queue, job.kind, outcome).observe(seconds)


def observe_arrival(collection: str, seconds: float) -> None:
    with suppress(OSError):
        ARRIVAL_SECONDS.labels(collection).observe(seconds)


class WorkCollector(Collector):
    """The sum over all processes that have written to `folder`, living or not."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def collect(self) -> Iterable[Metric]:
        return MultiProcessCollector.merge([str(path) for path in self._folder.glob("*.db")])
