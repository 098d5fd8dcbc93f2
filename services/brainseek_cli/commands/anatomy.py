from typing import Any

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.options import per_line_option, selection_options
from brainseek_cli.output import format_option
from brainseek_cli.reports import show_table


@click.command("anatomy")
@click.argument("name")
@click.argument("expression")
@click.option("--sparsest-first", is_flag=True, help="Order by how little else is stained.")
@selection_options
@per_line_option
@click.option("--limit", default=20, show_default=True)
@click.option("--offset", default=0)
@format_option
def command(name: str, expression: str, format_: str, **options: Any) -> None:
    """Find images by their staining, as in 'AL > 5% and not (MB > 1% or LH_R >= 2%)'."""
    result = open_collection(name).anatomy(expression, **options)
    shown = [f"These are {len(result.hits):,} of {result.total:,} hits."] if result.more else []
    show_table(format_, result, "No hits.", result.notes + shown)
