import click

from brainseek_cli.connection import open_collection
from brainseek_cli.output import format_option, print_table, show
from brainseek_cli.progress import wait_for_job
from brainseek_cli.reports import generation_rows


@click.group("model")
def command() -> None:
    """List a collection's generations, and return to an earlier one."""


@command.command("list")
@click.argument("name")
@format_option
def list_(name: str, format_: str) -> None:
    """List the generations, the newest first."""
    found = open_collection(name).generations()
    show(format_, found, generation_rows(found), "No model has been fitted yet.")


@command.command()
@click.argument("name")
@click.argument("generation", required=False)
def rollback(name: str, generation: str | None) -> None:
    """Make GENERATION live, or else each method's previous one. Images that came since are kept."""
    collection = open_collection(name)
    wait_for_job(collection, collection.roll_back(generation), "Catching up")
    print_table(generation_rows(found for found in collection.generations() if found.state == "live"))
