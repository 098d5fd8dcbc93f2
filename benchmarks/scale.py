"""The running services with 40,000 images, and with ten times as many. It needs about 10 GB of disk."""

import argparse
import json
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import serving
from benchmarks.atlas import full_size_atlas
from benchmarks.filling import Filler, image_name
from benchmarks.ingest import DEFAULT_PACE, feature_job
from brainseek.client import Collection
from brainseek.errors import NotFoundError
from brainseek.simulation import Screen
from tests.support.servers import S3, eventually
from tests.support.stack import Stack
from tests.support.writers import save

ARRIVALS = 5


def peak_gb(stack: Stack, word: str) -> float:
    """The process's highest resident memory, mapped files included."""
    status = Path(f"/proc/{stack.child(word).pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def arrival_seconds(stack: Stack, flies: Collection, s3: S3, bucket: str, volumes: list[Path]) -> float:
    """From the event of a file in a bucket until every method finds it."""

    def arrive(key: str) -> None:
        event = {"Records": [{"s3": {"bucket": {"name": bucket}, "object": {"key": key}}}]}
        stack.http.post("/v1/events/s3", content=json.dumps(event), headers={"Content-Type": "application/json"})
        for method in ("pattern", "mip-pca"):
            find = partial(flies.search, image_name(0), method=method, filters={"line": Path(key).stem})
            eventually(lambda find=find: find().hits, tolerating=NotFoundError)

    times = []
    for volume in volumes:
        flies.annotate({volume.name: {"line": volume.stem}})
        s3.client.fput_object(bucket, volume.name, str(volume))
        times.append(serving.median_seconds(partial(arrive, volume.name), 1))
    return sorted(times)[len(times) // 2]


def measure(stack: Stack, s3: S3, bucket: str, place: Path, volumes: list[Path], *, usual: bool) -> dict[str, float]:
    flies, start = stack.client.collection("flies"), time.perf_counter()
    with stack:
        flies.search(image_name(0))
        seconds = {"start-up, to the first search": time.perf_counter() - start}
        flies.wait()
        seconds["a listing with nothing new"] = serving.median_seconds(lambda: _list(flies, place), 1)
        seconds |= serving.in_process(stack, flies, with_faiss=usual)
        seconds["from an event to searchable"] = arrival_seconds(stack, flies, s3, bucket, volumes)
        serving.report_clients(stack, flies)
        if usual:
            serving.report_http(stack, flies, seconds["whole brain"])
        print(f"The query service's peak memory: {peak_gb(stack, 'brainseek_query'):.1f} GB")
    return seconds


def _list(flies: Collection, place: Path) -> None:
    flies.watch(place)
    eventually(lambda: all(watch.listed_at for watch in flies.watches()))


def main(images: int, scratch: Path, s3: S3) -> None:
    stack = Stack(scratch / "home", **s3.environment | DEFAULT_PACE)
    bucket, place = s3.new_bucket(), scratch / "watched"
    place.mkdir()
    with stack:
        flies = stack.client.create_collection("flies", **full_size_atlas(scratch))
        flies.watch(place), flies.watch(f"s3://{bucket}")
    filler = Filler(stack.home, "flies", place)
    filler.describe(images)
    with stack:
        refit = serving.median_seconds(flies.wait, 1)
        memory = peak_gb(stack, "--queues=long")
        print(f"{images:,} images: fitting and encoding all three methods takes {refit:.0f} s and {memory:.1f} GB")
    drawn = save("nrrd", scratch, "drawn", Screen(filler.space).fly(0, 0), filler.space.grid.voxel_um)
    volumes = [scratch / f"new{number}.nrrd" for number in range(2 * ARRIVALS)]
    for volume in volumes:
        volume.hardlink_to(drawn)
    job = serving.median_seconds(partial(feature_job, stack.home / "objects", filler.recipe, volumes[0]), 5)
    usual = measure(stack, s3, bucket, place, volumes[:ARRIVALS], usual=True)
    print(f"The feature job: {1000 * job:.0f} ms")
    for name, seconds in usual.items():
        against = f"{seconds / usual['faiss']:6.2f} of faiss" if name in serving.SEARCHES else ""
        print(f"{name:<32}{1000 * seconds:10.1f} ms {against}")

    filler.multiply(10)
    print(f"\n{filler.count:,} images:")
    for name, seconds in measure(stack, s3, bucket, place, volumes[ARRIVALS:], usual=False).items():
        print(f"{name:<32}{1000 * seconds:10.1f} ms {seconds / usual[name]:6.1f} times that of {images:,}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=40_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, S3() as server:
        main(arguments.images, Path(folder), server)
