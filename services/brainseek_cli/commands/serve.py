import click


@click.command("serve")
@click.argument("service", type=click.Choice(["query", "ingest", "model"]))
def command(service: str) -> None:
    """Run one service of a deployment, set up by BRAINSEEK_* variables."""
    from brainseek.settings import load_settings
    from brainseek_cli.deployed import serve

    serve(service, load_settings())
