from typing import Any

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.options import comma_list, selection_options
from brainseek_cli.output import format_option
from brainseek_cli.progress import bar
from brainseek_cli.shapes import show_table


@click.command("clusters")
@click.argument("name")
@click.option("--regions", multiple=True, callback=comma_list, metavar="A,B", help="By default the whole brain.")
@click.option("--count", type=int, help="How many clusters. By default, as many as are best separated.")
@selection_options
@format_option
def command(name: str, format_: str, **options: Any) -> None:
    """Cluster the lines, and give each a place (x, y) on a map."""
    with bar("Clustering") as advance:
        result = open_collection(name).clusters(lambda job: advance(job.progress, 1), **options)
    show_table(format_, result, "No lines.", result.notes)
