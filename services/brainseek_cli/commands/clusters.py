from typing import Any

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.options import regions_option, selection_options
from brainseek_cli.output import format_option
from brainseek_cli.progress import job_bar
from brainseek_cli.reports import show_table


@click.command("clusters")
@click.argument("name")
@regions_option("By default the whole brain.")
@click.option("--count", type=int, help="How many clusters. By default, as many as are best separated.")
@selection_options
@format_option
def command(name: str, format_: str, **options: Any) -> None:
    """Cluster the lines, and give each a place (x, y) on a map."""
    with job_bar("Clustering") as on_progress:
        result = open_collection(name).clusters(on_progress, **options)
    show_table(format_, result, "No lines.", result.notes)
