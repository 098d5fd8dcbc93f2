import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from brainseek_cli.browser import open_in_browser
from brainseek_cli.options import port_option
from brainseek_cli.output import tell
from brainseek_cli.progress import wait_until_settled
from brainseek_cli.reports import show_hits

if TYPE_CHECKING:
    from brainseek.client import Client, Collection

COLLECTION = "demo-simulated"
_QUERY = "SIM000_0.tif"


@click.command("demo")
@port_option
@click.option("--browser/--no-browser", default=True, help="Whether to open the web app.")
def command(port: int | None, browser: bool) -> None:
    """Start everything, index some simulated brains, search them, and keep serving."""
    from brainseek.settings import load_settings
    from brainseek_cli.local import announce, running

    os.environ.setdefault("BRAINSEEK_LOG_LEVEL", "warning")
    settings = load_settings(port=port)
    tell("Starting BrainSeek.")
    with running(settings) as (client, supervisor):
        flies = _collection(client, settings.home / "demo")
        wait_until_settled(flies)
        click.echo(f"\n$ brainseek search {COLLECTION} {_QUERY} --limit 5\n")
        show_hits("table", flies.search(_QUERY, limit=5))
        click.echo("\nThese images are simulated. The first hits are the other flies of the query's line.")
        click.echo(f"To search by a neuron, try the files in {settings.home / 'demo' / 'neurons'}.\n")
        link = announce(client, settings)
        if browser:
            open_in_browser(link)
        supervisor.wait()


def _collection(client: "Client", folder: Path) -> "Collection":
    from brainseek.simulation import write_screen

    table = folder / "metadata.csv"
    if not table.exists():  # it is written last
        tell("Drawing simulated fly brains.")
        write_screen(folder)
    flies = client.collection(COLLECTION)
    if COLLECTION not in {collection.name for collection in client.collections()}:
        atlas = folder / "atlas"
        client.create_collection(COLLECTION, atlas=atlas / "labels.nrrd", names=atlas / "names.tsv", space="simulated")
    flies.annotate_from(table)
    flies.watch(folder / "volumes")
    return flies
