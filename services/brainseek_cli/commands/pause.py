import click

from brainseek_cli.connection import connect
from brainseek_cli.output import tell


@click.command("pause")
@click.argument("name")
def command(name: str) -> None:
    """Stop reading a collection's files. Searches go on, and new files wait."""
    pending = connect().throttle(name, 0).images.pending
    tell(f"Paused, with {pending:,} pending. `brainseek resume {name}` goes on.")
