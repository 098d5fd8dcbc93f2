"""The overview of the installation as gauges. Every query replica reports the same ones."""

import threading
import time
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from brainseek.api.operations import Overview
from brainseek.backend import Backend
from brainseek.operations.overview import overview

_FRESH_SECONDS = 2  # so that eager scrapers do not load the catalog

_HELP = {
    "available": "Whether the query service reaches what it depends on.",
    "processes": "Living processes, by their role.",
    "jobs": "Jobs in the catalog.",
    "oldest_job_age_seconds": "How long the oldest job that has not started has been there.",
    "images": "Images and files, by how far they have come.",
    "rejected_files": "Rejected files, by cause.",
    "collection_problems": "Things that hold up a collection, which `brainseek status` names.",
    "collection_failures": "Model jobs that were given up.",
    "generation_age_seconds": "Time since the live generation was fitted.",
    "generation_rows": "Rows in the live generation's matrix.",
    "generation_map": "The live generation's mean average precision, when it was fitted.",
    "backup_age_seconds": "Time since the last backup, or else since the installation was made.",
    "disk_free_bytes": "Free space in the data folder.",
}


class OverviewCollector(Collector):
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._lock = threading.Lock()
        self._families: dict[str, GaugeMetricFamily] = {}
        self._stale_at = 0.0

    def collect(self) -> list[GaugeMetricFamily]:
        with self._lock:
            if time.monotonic() > self._stale_at:
                self._families = {}
                for name, labels, value in _readings(overview(self._backend)):
                    family = GaugeMetricFamily(f"brainseek_{name}", _HELP[name])
                    self._families.setdefault(name, family).add_sample(family.name, labels, value)
                self._stale_at = time.monotonic() + _FRESH_SECONDS
            return list(self._families.values())


def _readings(seen: Overview) -> Iterator[tuple[str, dict[str, str], float]]:
    yield "disk_free_bytes", {}, seen.disk_free_bytes
    if since := seen.backed_up_at or seen.installed_at:
        yield "backup_age_seconds", {}, seen.at - since
    for dependency, available in seen.available.items():
        yield "available", {"dependency": dependency}, available
    for process, count in seen.processes.items():
        yield "processes", {"process": process}, count
    for queue in seen.queues:
        yield "oldest_job_age_seconds", {"queue": queue.name}, queue.oldest_seconds
        for state in ("waiting", "running", "failed"):
            yield "jobs", {"queue": queue.name, "state": state}, getattr(queue, state)
    for collection in seen.collections:
        own = {"collection": collection.name}
        yield "collection_problems", own, len(collection.problems)
        yield "collection_failures", own, len(collection.failures)
        for state, count in collection.images:
            yield "images", own | {"state": state}, count
        for cause, count in collection.rejections.items():
            yield "rejected_files", own | {"cause": cause}, count
        for live in collection.live:
            yield "generation_age_seconds", own | {"method": live.method}, seen.at - live.created_at
            yield "generation_rows", own | {"method": live.method}, live.rows
            if live.map is not None:
                yield "generation_map", own | {"method": live.method}, live.map
