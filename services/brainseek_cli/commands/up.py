import click

from brainseek_cli.options import port_option


@click.command("up")
@port_option
def command(port: int | None) -> None:
    """Run all services on this machine, in the foreground."""
    from brainseek.settings import load_settings
    from brainseek_cli.local import announce, running

    settings = load_settings(port=port)
    with running(settings) as (client, supervisor):
        announce(client, settings)
        supervisor.wait()
