import click

from brainseek_cli.connection import open_collection
from brainseek_cli.output import format_option, show, tell, when


@click.group("watches")
def command() -> None:
    """List and stop watches, and confirm large removals."""


@command.command("list")
@click.argument("name")
@format_option
def list_(name: str, format_: str) -> None:
    """List a collection's watched places."""
    found = open_collection(name).watches()
    rows = ({"number": w.number, "place": w.uri, "listed": when(w.listed_at), "problem": w.problem} for w in found)
    show(format_, found, rows, "Nothing is watched.")


@command.command()
@click.argument("name")
@click.argument("number", type=int)
def stop(name: str, number: int) -> None:
    """Stop watching a place. Its images stay."""
    open_collection(name).unwatch(number)


@command.command()
@click.argument("name")
def confirm(name: str) -> None:
    """Say that the files that vanished together are meant to be gone."""
    collection = open_collection(name)
    count = sum(collection.confirm_removals(watch.number) for watch in collection.watches() if watch.held_removals)
    tell(f"{count:,} files will be marked as missing.")
