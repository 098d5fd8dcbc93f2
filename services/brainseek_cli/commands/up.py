import click


@click.command("up")
@click.option("--port", type=click.IntRange(1, 65535), help="By default 8750.")
def command(port: int | None) -> None:
    """Run all services on this machine, in the foreground."""
    from brainseek.settings import load_settings
    from brainseek_cli.local import announce, running

    settings = load_settings(port=port)
    with running(settings) as (client, supervisor):
        announce(client, settings)
        supervisor.wait()
