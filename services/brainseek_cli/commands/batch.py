from typing import Any

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.options import (
    comparison_options,
    file_or_id,
    halves_options,
    per_line_option,
    selection_options,
)
from brainseek_cli.output import format_option, tell
from brainseek_cli.progress import job_bar
from brainseek_cli.reports import show_table
from brainseek_cli.shapes import reading_options, space_option


@click.command("batch")
@click.argument("name")
@click.argument("queries", metavar="QUERY...", nargs=-1, required=True)
@click.option("--splits", "kind", flag_value="splits", help="Design crosses for each file.")
@click.option("--anatomy", "kind", flag_value="anatomy", help="Each QUERY is an expression about staining.")
@comparison_options
@selection_options
@per_line_option
@halves_options
@click.option("--mask", is_flag=True, help="Volumes are masks: search for their shapes.")
@reading_options
@space_option
@click.option("--limit", default=20, show_default=True, help="For each query.")
@format_option
def command(name: str, queries: tuple[str, ...], kind: Any, format_: str, **options: Any) -> None:
    """Search with many files or image ids as one queued job, and print one table.

    A query that fails has a row with its error, and makes the exit status 1.
    """
    given = queries if kind == "anatomy" else map(file_or_id, queries)
    with job_bar("Searching") as on_progress:
        result = open_collection(name).batch(given, kind or "search", on_progress, **options)
    show_table(format_, result, "No hits.", [])
    for error in result.errors:
        tell(f"Failed {error}")
    if result.errors:
        raise click.ClickException(f"{len(result.errors):,} of {len(queries):,} queries failed.")
