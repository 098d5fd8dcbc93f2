"""Histograms boiled down to a count and a total, for `brainseek status`."""

from collections import defaultdict
from collections.abc import Iterable

from prometheus_client.registry import Collector

from brainseek.api.operations import Timing

_TITLES = {
    "brainseek_job_seconds": "job {stage}, {outcome}",
    "brainseek_arrival_seconds": "arrival to searchable in {collection}",
    "brainseek_search_seconds": "search by {method}, {kind}",
}


def timings_of(collector: Collector) -> list[Timing]:
    return summed(
        Timing(
            what=_TITLES[family.name].format_map(sample.labels),
            count=int(sample.value) if sample.name.endswith("_count") else 0,
            seconds=sample.value if sample.name.endswith("_sum") else 0,
        )
        for family in collector.collect()
        for sample in family.samples
        if sample.name.endswith(("_count", "_sum"))
    )


def summed(timings: Iterable[Timing]) -> list[Timing]:
    alike: dict[str, list[Timing]] = defaultdict(list)
    for timing in timings:
        alike[timing.what].append(timing)
    return [
        Timing(what=what, count=sum(part.count for part in parts), seconds=sum(part.seconds for part in parts))
        for what, parts in sorted(alike.items())
    ]
