"""The running services with 40,000 images, and with ten times as many. It needs about 10 GB of disk."""

import argparse
import json
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import serving
from benchmarks.atlas import full_size_atlas
from benchmarks.features import report_interfaces, report_jobs
from benchmarks.filling import Filler, image_name
from benchmarks.ingest import DEFAULT_PACE, feature_job
from benchmarks.processes import own_gb, peak_gb
from benchmarks.timing import median_seconds
from brainseek.client import Collection
from brainseek.errors import NotFoundError
from brainseek.simulation import Screen
from tests.support.servers import S3, eventually
from tests.support.stack import Stack
from tests.support.writers import save

ARRIVALS = 5


def arrival_seconds(stack: Stack, flies: Collection, s3: S3, volume: Path) -> float:
    """From the event of a file in a bucket until every method finds it."""

    def arrive(key: str) -> None:
        event = {"Records": [{"s3": {"bucket": {"name": bucket}, "object": {"key": key}}}]}
        stack.http.post("/v1/events/s3", content=json.dumps(event), headers={"Content-Type": "application/json"})
        for method in ("pattern", "mip-pca"):
            find = partial(flies.search, image_name(0), method=method, filters={"line": Path(key).stem})
            eventually(lambda find=find: find().hits, tolerating=NotFoundError)

    watch, times = flies.watch(f"s3://{(bucket := s3.new_bucket())}"), []
    for key in (f"{bucket}-{number}.nrrd" for number in range(ARRIVALS)):
        flies.annotate({key: {"line": Path(key).stem}})
        s3.client.fput_object(bucket, key, str(volume))
        times.append(median_seconds(partial(arrive, key), 1))
    flies.unwatch(watch.number)
    return sorted(times)[len(times) // 2]


def measure(stack: Stack, s3: S3, scratch: Path, *, usual: bool) -> dict[str, float]:
    flies, start = stack.client.collection("flies"), time.perf_counter()
    with stack:
        flies.search(image_name(0))
        seconds = {"start-up, to the first search": time.perf_counter() - start}
        flies.wait()
        seconds["a listing with nothing new"] = median_seconds(lambda: _list(flies, scratch / "watched"), 3)
        seconds |= serving.in_process(stack, flies, with_faiss=usual)
        seconds["from an event to searchable"] = arrival_seconds(stack, flies, s3, scratch / "drawn.nrrd")
        report_interfaces(stack, flies, scratch / "drawn.swc", scratch / "drawn.nrrd")
        if usual:
            report_jobs(stack, flies, scratch)
            serving.report_http(stack, flies, seconds["whole brain"])
        peak, own = (read(stack.child("brainseek_query")) for read in (peak_gb, own_gb))
        print(f"The query service holds {own:.1f} GB. Its peak, with mapped files in the page cache, was {peak:.1f} GB")
    return seconds


def _list(flies: Collection, place: Path) -> None:
    flies.watch(place)
    eventually(lambda: all(watch.listed_at for watch in flies.watches()))


def fill(stack: Stack, scratch: Path, images: int) -> None:
    (place := scratch / "watched").mkdir()
    with stack:
        flies = stack.client.create_collection("flies", **full_size_atlas(scratch))
        flies.watch(place)
    filler = Filler(stack.home, "flies", place)
    filler.describe(images)
    save("nrrd", scratch, "drawn", Screen(filler.space).fly(0, 0), filler.space.grid.voxel_um)
    (scratch / "drawn.swc").write_text(Screen(filler.space).skeleton(0))
    with stack:
        refit = median_seconds(flies.wait, 1)
        memory = peak_gb(stack.child("--queues=long"))
        print(f"{images:,} images: fitting and encoding all three methods takes {refit:.0f} s and {memory:.1f} GB")


def main(images: int, scratch: Path, s3: S3) -> None:
    stack = Stack(scratch / "home", **s3.environment | DEFAULT_PACE)
    fill(stack, scratch, images)
    filler = Filler(stack.home, "flies", scratch / "watched")
    job = partial(feature_job, stack.home / "objects", filler.recipe, scratch / "drawn.nrrd")
    print(f"The feature job: {1000 * median_seconds(job, 5):.0f} ms")
    usual = measure(stack, s3, scratch, usual=True)
    for name, seconds in usual.items():
        against = f"{seconds / usual['faiss']:6.2f} of faiss" if name in serving.SEARCHES else ""
        print(f"{name:<32}{1000 * seconds:10.1f} ms {against}")

    filler.multiply(10)
    print(f"\n{filler.count:,} images:")
    for name, seconds in measure(stack, s3, scratch, usual=False).items():
        print(f"{name:<32}{1000 * seconds:10.1f} ms {seconds / usual[name]:6.1f} times that of {images:,}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=40_000, help="at least 1,000")
    with tempfile.TemporaryDirectory() as folder, S3() as server:
        main(parser.parse_args().images, Path(folder), server)
