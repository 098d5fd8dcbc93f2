from typing import Any

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.options import comma_list, filters, selection_options
from brainseek_cli.output import format_option, tell
from brainseek_cli.progress import bar
from brainseek_cli.shapes import file_or_id, reading_options, show_table, space_option


@click.command("batch")
@click.argument("name")
@click.argument("queries", metavar="QUERY...", nargs=-1, required=True)
@click.option("--splits", "kind", flag_value="splits", help="Design crosses for each file.")
@click.option("--anatomy", "kind", flag_value="anatomy", help="Each QUERY is an expression about staining.")
@click.option("--regions", multiple=True, callback=comma_list, metavar="A,B", help="Neuropils or groups to search in.")
@click.option("--method", help="By default the collection's first.")
@click.option("--mirror/--no-mirror", default=None, help="Try the mirror image too. On by default for a shape.")
@selection_options
@click.option("--per-line", "group_by", flag_value="line", default=None, help="Only the best hit of each line.")
@click.option("--ad", multiple=True, callback=filters, metavar="FIELD=VALUE", help="With --splits: the AD halves.")
@click.option("--dbd", multiple=True, callback=filters, metavar="FIELD=VALUE", help="With --splits: the DBD halves.")
@click.option("--mask", is_flag=True, help="Volumes are masks: search for their shapes.")
@reading_options
@space_option
@click.option("--limit", default=20, show_default=True, help="For each query.")
@format_option
def command(name: str, queries: tuple[str, ...], kind: Any, format_: str, **options: Any) -> None:
    """Search with many files or image ids as one queued job, and print one table.

    A query that fails has a row with its error, and makes the exit status 1.
    """
    options |= {half: {"filters": options[half]} for half in ("ad", "dbd") if options[half]}
    given = queries if kind == "anatomy" else map(file_or_id, queries)
    with bar("Searching") as advance:
        result = open_collection(name).batch(given, kind or "search", lambda job: advance(job.progress, 1), **options)
    show_table(format_, result, "No hits.", [])
    for error in result.errors:
        tell(f"Failed {error}")
    if result.errors:
        raise click.ClickException(f"{len(result.errors):,} of {len(queries):,} queries failed.")
