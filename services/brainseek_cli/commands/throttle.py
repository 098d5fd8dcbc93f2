import click

from brainseek_cli.connection import connect
from brainseek_cli.output import tell


@click.command("throttle")
@click.argument("name")
@click.argument("files_per_minute", type=click.FloatRange(0, min_open=True))
def command(name: str, files_per_minute: float) -> None:
    """Limit how fast a collection's files are read, to spare a share or a network."""
    connect().throttle(name, files_per_minute)
    tell(f"Reading up to {files_per_minute:g} files a minute. `brainseek resume {name}` lifts the limit.")
