from pathlib import Path
from typing import Literal

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.options import OUTPUT, method_option
from brainseek_cli.output import tell
from brainseek_cli.progress import job_bar


@click.command("export")
@click.argument("name")
@click.argument("target", type=OUTPUT, metavar="FILE.npy")
@click.option("--matrix", type=click.Choice(["features", "distances"]), default="features", show_default=True)
@method_option
def command(name: str, target: Path, matrix: Literal["features", "distances"], method: str | None) -> None:
    """Save the feature matrix or the all-pairs distances, with a table of the image in each row."""
    with job_bar("Exporting") as on_progress:
        saved, table = open_collection(name).export(target, matrix, method=method, on_progress=on_progress)
    tell(f"The {matrix} are in {saved}, and {table} names their rows.")
