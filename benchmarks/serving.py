"""What searching a running collection costs, through each interface."""

import itertools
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
from threadpoolctl import threadpool_limits

from benchmarks.filling import image_name
from benchmarks.processes import cpu_seconds
from benchmarks.timing import best_times
from brainseek.api.search import SearchRequest
from brainseek.client import Collection
from brainseek.client.handle import poll
from brainseek.search.index import Index
from brainseek.search.searching import search
from brainseek_query.context import SEARCH_THREADS
from tests.operations.helpers import backend_of
from tests.support.servers import eventually, free_port
from tests.support.stack import Stack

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


def in_process(stack: Stack, flies: Collection, *, with_faiss: bool) -> dict[str, float]:
    """The CPU seconds of each kind of search, from the request to its hits, and of faiss on the default's features."""
    index = Index(backend_of(stack.home), flies.name)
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

    before = cpu_seconds(server)
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client) for _ in range(CLIENTS)]
        try:
            stop()
        finally:
            over.set()
    latencies = [latency for done in clients for latency in done.result()]
    return (cpu_seconds(server) - before) / len(latencies), latencies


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


def concurrent_cpu(stack: Stack, flies: Collection) -> float:
    """The CPU seconds of a search without the API, on as many threads as the query service searches on."""
    run, requests = partial(search, Index(backend_of(stack.home), flies.name)), requests_of({})
    with threadpool_limits(1), ThreadPoolExecutor(SEARCH_THREADS) as pool:
        list(pool.map(run, requests))
        start = time.process_time()
        count = len(list(pool.map(run, requests * 25)))
    return (time.process_time() - start) / count


def report_http(stack: Stack, flies: Collection, search_cpu: float) -> None:
    load = partial(under_load, stack.child("brainseek_query"), stack.port, f"/v1{flies.path}/search", stack.key)
    with empty_route() as (server, port):
        empty, _ = under_load(server, port, "/", "", partial(time.sleep, 3))
    cpu, calm = load(partial(time.sleep, 6))
    print(f"{CLIENTS} clients: {len(calm) / 6:.0f} searches a second, median {1000 * np.median(calm):.1f} ms")
    print(f"  server CPU per search {1000 * cpu:.2f} ms, and per request to an empty route {1000 * empty:.2f} ms")
    for where, bare in {"alone": search_cpu, f"on {SEARCH_THREADS} threads": concurrent_cpu(stack, flies)}.items():
        print(f"  the API adds {1000 * (cpu - bare):.2f} ms to a search {where}: {(cpu - bare) / empty:.1f} times that")
    refit = flies.refit()
    until = time.monotonic() + 30
    _, busy = load(partial(poll, partial(flies.job, refit.id), lambda job: job.result or time.monotonic() > until))
    p99 = np.quantile(busy, 0.99)
    print(f"  during a refit: p99 {1000 * p99:.1f} ms, {p99 / np.median(calm):.1f} times that median")
    flies.wait_for(refit)
