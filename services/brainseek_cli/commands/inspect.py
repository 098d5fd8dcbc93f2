import json
from pathlib import Path

import click

from brainseek_cli.options import EXISTING


@click.command("inspect")
@click.argument("file", type=EXISTING)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(file: Path, as_json: bool) -> None:
    """Show how BrainSeek reads a file. It needs no server."""
    from brainseek.imaging.formats import summarize

    summary = summarize(file)
    click.echo(json.dumps(summary) if as_json else "\n".join(f"{name:<18} {value}" for name, value in summary.items()))
