import click

from brainseek_cli.browser import open_in_browser
from brainseek_cli.connection import connect


@click.command("open")
@click.option("--print", "only_print", is_flag=True, help="Only print the link, for a browser elsewhere.")
def command(only_print: bool) -> None:
    """Open the web app, signed in."""
    click.echo(link := connect().sign_in_link())
    if not only_print:
        open_in_browser(link)
