"""Progress bars for long work."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from brainseek_cli.output import tell, warn

if TYPE_CHECKING:
    from brainseek.api.base import JobInfo
    from brainseek.api.collections import CollectionInfo
    from brainseek.api.files import FileInfo
    from brainseek.client import Collection

_REJECTIONS_SHOWN = 20

wait_option = click.option("--wait", is_flag=True, help="Return only when the work is done.")


@contextmanager
def bar(title: str) -> Iterator[Callable[[float, float], None]]:
    """Gives a function that takes the work done and the total. Only a terminal shows the bar."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(title, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total or None)


@contextmanager
def job_bar(title: str) -> Iterator[Callable[["JobInfo"], None]]:
    """Gives the `on_progress` of a client's call that waits for a job."""
    with bar(title) as advance:
        yield lambda job: advance(job.progress, 1)


def wait_for_job(collection: "Collection", job: "JobInfo", title: str) -> "JobInfo":
    with job_bar(title) as on_progress:
        return collection.wait_for(job, on_progress)


def wait_until_settled(collection: "Collection") -> "CollectionInfo":
    told: set[str] = set()
    with bar("Indexing") as advance:

        def report(info: "CollectionInfo") -> None:
            done = info.images.searchable + info.images.rejected
            advance(done, done + info.images.pending if info.images.pending else 0)
            warn(set(info.problems) - told)
            told.update(info.problems)

        info = collection.wait(report)
    tell(f"{info.images.searchable:,} images of {info.name} are searchable.")
    return info


def fail_on_rejections(
    collection: "Collection", mine: Callable[["FileInfo"], bool], refused: Iterable[str] = ()
) -> None:
    rejected = [*refused, *(f"{file.id}: {file.reason}" for file in collection.files("rejected").files if mine(file))]
    for rejection in rejected[:_REJECTIONS_SHOWN]:
        tell(f"Rejected {rejection}")
    if rejected:
        count = f"{len(rejected)} files were" if len(rejected) > 1 else "1 file was"
        raise click.ClickException(f"{count} rejected. `brainseek file list {collection.name}` gives the reasons.")
