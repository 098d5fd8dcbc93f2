"""What searching a running collection costs, through each interface."""

import itertools
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection

import faiss
import numpy as np
import psutil

from benchmarks.filling import image_name
from benchmarks.timing import best_times
from brainseek.api.search import SearchRequest
from brainseek.backend import Backend
from brainseek.client import Collection
from brainseek.search.index import Index
from brainseek.search.searching import search
from brainseek.settings import Settings
from tests.support.servers import eventually, free_port
from tests.support.stack import BRAINSEEK, Stack

CLIENTS = 8
SEARCHES = {
    "whole brain": {},
    "neuropils": {"regions": ["AL", "LH"]},
    "different elsewhere": {"regions": ["AL"], "differ_elsewhere": 0.5},
    "filtered": {"filters": {"sex": "male"}},
    "grouped": {"group_by": "line"},
    "mip-pca": {"method": "mip-pca"},
}


def requests_of(options: dict, count: int = 40) -> list[SearchRequest]:
    return [SearchRequest(image=image_name(7 * number), **options) for number in range(count)]


def median_seconds(run: Callable[[], object], rounds: int = 9) -> float:
    def timed() -> float:
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    return statistics.median(timed() for _ in range(rounds))


def in_process(stack: Stack, flies: Collection, *, with_faiss: bool) -> dict[str, float]:
    """The CPU seconds of each kind of search, from the request to its hits, and of faiss on the default's features."""
    index = Index(Backend(Settings(home=stack.home, redis_url=f"unix://{stack.home}/no-cache")), flies.name)
    work = {kind: [partial(search, index, each) for each in requests_of(options)] for kind, options in SEARCHES.items()}
    if with_faiss:
        view = index.view()
        features = np.concatenate([view.model.features(segment) for segment in view.matrix.segments])
        (flat := faiss.IndexFlatIP(features.shape[1])).add(features)
        work["faiss"] = [partial(flat.search, features[row : row + 1], 20) for row in range(40)]
    times = best_times({kind: lambda calls=calls: [call() for call in calls] for kind, calls in work.items()}, 3)
    return {kind: seconds / len(work[kind]) for kind, seconds in times.items()}


def under_load(
    server: psutil.Process, port: int, path: str, key: str, stop: Callable[[], object]
) -> tuple[float, list]:
    """The server's CPU seconds per request, and the latencies, while several clients search until `stop` returns."""
    bodies, over = [request.model_dump_json(exclude_unset=True) for request in requests_of({})], threading.Event()
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def client() -> list[float]:
        latencies = []
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for body in itertools.takewhile(lambda _: not over.is_set(), itertools.cycle(bodies)):
                start = time.perf_counter()
                connection.request("POST", path, body.encode(), headers)
                with connection.getresponse() as reply:
                    assert reply.read()
                    assert reply.status == 200
                latencies.append(time.perf_counter() - start)
        return latencies

    before = sum(server.cpu_times()[:2])
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client) for _ in range(CLIENTS)]
        try:
            stop()
        finally:
            over.set()
    latencies = [latency for done in clients for latency in done.result()]
    return (sum(server.cpu_times()[:2]) - before) / len(latencies), latencies


@contextmanager
def empty_route() -> Iterator[tuple[psutil.Process, int]]:
    port = free_port()
    server = psutil.Popen(
        [sys.executable, "-m", "uvicorn", "benchmarks.empty_route:app", f"--port={port}", "--log-level=error"]
    )
    try:
        eventually(lambda: any(connection.status == "LISTEN" for connection in server.net_connections()))
        yield server, port
    finally:
        server.terminate()


def report_http(stack: Stack, flies: Collection, search_cpu: float) -> None:
    load = partial(under_load, stack.child("brainseek_query"), stack.port, f"/v1{flies.path}/search", stack.key)
    with empty_route() as (server, port):
        empty, _ = under_load(server, port, "/", "", partial(time.sleep, 3))
    cpu, calm = load(partial(time.sleep, 6))
    print(f"{CLIENTS} clients: {len(calm) / 6:.0f} searches a second, median {1000 * np.median(calm):.1f} ms")
    print(f"  server CPU per search {1000 * cpu:.2f} ms, of which the API adds {1000 * (cpu - search_cpu):.2f} ms:")
    print(f"  {(cpu - search_cpu) / empty:.1f} times an empty route's {1000 * empty:.2f} ms")
    refit = flies.refit()
    _, busy = load(partial(time.sleep, 30))  # far less than a refit of 40,000 images takes
    p99 = np.quantile(busy, 0.99)
    print(f"  during a refit: p99 {1000 * p99:.1f} ms, {p99 / np.median(calm):.1f} times that median")
    flies.wait_for(refit)


def report_clients(stack: Stack, flies: Collection) -> None:
    def command(*words: str) -> float:
        return median_seconds(partial(subprocess.run, words, env=stack.environment, capture_output=True, check=True))

    floor = command(sys.executable, "-c", "import httpx")
    print(f"Python that only imports httpx: {1000 * floor:.0f} ms")
    for words in (["--help"], ["search", flies.name, image_name(0)]):
        seconds = command(*BRAINSEEK, *words)
        print(f"  brainseek {words[0]}: {1000 * seconds:.0f} ms, {seconds / floor:.1f} times that")
    calls = {
        "search": partial(flies.search, image_name(0)),
        "search for 1,000 hits": partial(flies.search, image_name(0), limit=1000),
        "a page of the gallery": partial(flies.images, limit=100, offset=300),
        "find by id or line": partial(flies.images, "l00012"),
        "facets": flies.facets,
        "an image's page": partial(flies.image, image_name(0)),
        "a preview": partial(flies.preview, image_name(0), "thumb"),
        "anatomical search": partial(flies.anatomy, "AL > 0.1% and not MB > 5%"),
        "the collection's state": flies.info,
    }
    print("Python client: " + "; ".join(f"{name} {1000 * median_seconds(call):.1f} ms" for name, call in calls.items()))
