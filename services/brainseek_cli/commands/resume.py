import click

from brainseek_cli.connection import connect
from brainseek_cli.output import tell


@click.command("resume")
@click.argument("name")
def command(name: str) -> None:
    """Read a collection's files at full speed again, after a pause or a throttle."""
    tell(f"Reading at full speed, with {connect().throttle(name, None).images.pending:,} pending.")
