from typing import Any

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.output import format_option, show, tell
from brainseek_cli.progress import fail_on_rejections, wait_option, wait_until_settled

_STATES = ["rejected", "pending", "indexed", "passed-over", "missing", "removed"]


@click.group("file")
def command() -> None:
    """See why files were rejected, and try them again."""


@command.command("list")
@click.argument("name")
@click.option("--state", type=click.Choice(_STATES), default="rejected", show_default=True)
@click.option("--limit", default=1000, show_default=True)
@format_option
def list_(name: str, state: Any, limit: int, format_: str) -> None:
    """List the rejected files with their reasons, or those in another state."""
    page = open_collection(name).files(state, limit=limit)
    rows = ({"id": file.id, "cause": file.cause, "reason": file.reason} for file in page.files)
    show(format_, page, rows, f"No file is {state}.")
    if page.total > len(page.files):
        tell(f"These are {len(page.files):,} of {page.total:,}.")


@command.command()
@click.argument("name")
@click.argument("ids", nargs=-1)
@wait_option
def retry(name: str, ids: tuple[str, ...], wait: bool) -> None:
    """Read these rejected files again, or all of them."""
    collection = open_collection(name)
    tell(f"{collection.retry(ids or None):,} files are queued again.")
    if wait:
        wait_until_settled(collection)
        fail_on_rejections(collection, lambda file: not ids or file.id in ids)
