"""Timing a call: by the clock, or in CPU time on one thread and side by side with other ways to do its job."""

import gc
import statistics
import time
import timeit
import tracemalloc
from collections.abc import Callable, Mapping

from rich.console import Console
from rich.table import Table
from threadpoolctl import threadpool_limits


def best_times(contenders: Mapping[str, Callable[[], object]], rounds: int = 5) -> dict[str, float]:
    """Each contender's least CPU time in seconds. They take turns, after a first call that compiles and warms up."""
    best = dict.fromkeys(contenders, float("inf"))
    with threadpool_limits(1):
        for run in contenders.values():
            run()
        for _ in range(rounds):
            for name, run in contenders.items():
                start = time.process_time()
                run()
                best[name] = min(best[name], time.process_time() - start)
    return best


def compare(title: str, contenders: Mapping[str, Callable[[], object]], rounds: int = 5) -> None:
    """Print the contenders' times, and each as a multiple of the first one's."""
    times = best_times(contenders, rounds)
    first = next(iter(times.values()))
    table = Table("", "CPU ms", "ratio", box=None)
    for name, seconds in times.items():
        table.add_row(name, f"{1000 * seconds:8.2f}", f"{seconds / first:6.2f}")
    Console(markup=False, highlight=False).print(title, table, "")


def median_seconds(run: Callable[[], object], rounds: int = 9) -> float:
    return statistics.median(timeit.repeat(run, gc.enable, repeat=rounds, number=1))


def peak_bytes(run: Callable[[], object]) -> int:
    """The most memory that a second call holds at once, in Python, NumPy and Numba."""
    run()
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
