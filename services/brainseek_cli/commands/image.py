from pathlib import Path
from typing import Any

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.options import EXISTING, OUTPUT, assignments, selection_options
from brainseek_cli.output import format_option, show, tell
from brainseek_cli.reports import tell_of_table


@click.group("image")
def command() -> None:
    """List, find, edit, download and remove images."""


@command.command("list")
@click.argument("name")
@click.option("--find", default="", metavar="TEXT", help="Text that the id or the line contains.")
@selection_options
@click.option("--limit", default=100, show_default=True)
@click.option("--offset", default=0)
@format_option
def list_(name: str, format_: str, **selection: Any) -> None:
    """List images, in order of id."""
    from brainseek.api.tables import with_metadata

    page = open_collection(name).images(**selection)
    rows = (
        with_metadata({"image": image.image, "flags": " ".join(image.flags)}, image.metadata) for image in page.images
    )
    show(format_, page, rows, "No image matches.")
    if page.total > len(page.images):
        tell(f"These are {len(page.images):,} of {page.total:,}. --limit and --offset give more.")


@command.command("show")
@click.argument("name")
@click.argument("image")
def show_(name: str, image: str) -> None:
    """Print an image's metadata, flags and staining per neuropil, as JSON."""
    click.echo(open_collection(name).image(image).model_dump_json(indent=2))


@command.command()
@click.argument("name")
@click.argument("image")
@click.argument("fields", nargs=-1, required=True, callback=assignments, metavar="FIELD=VALUE...")
def edit(name: str, image: str, fields: dict[str, str]) -> None:
    """Set an image's metadata. An empty value deletes the field."""
    open_collection(name).edit(image, fields)


@command.command()
@click.argument("name")
@click.argument("table", type=EXISTING)
def annotate(name: str, table: Path) -> None:
    """Set metadata from a CSV, TSV or xlsx table with a column 'file'."""
    report = open_collection(name).annotate_from(table)
    tell(f"{report.rows - len(report.unmatched):,} of {report.rows:,} rows match a file.")
    tell_of_table(report)


@command.command()
@click.argument("name")
@click.argument("image")
@click.argument("output", type=OUTPUT)
def download(name: str, image: str, output: Path) -> None:
    """Save an image's original."""
    open_collection(name).save_original(image, output)


@command.command()
@click.argument("name")
@click.argument("images", nargs=-1, required=True)
def remove(name: str, images: tuple[str, ...]) -> None:
    """Remove images. A watched file is left where it is, and does not come back."""
    collection = open_collection(name)
    for image in images:
        collection.remove(image)
