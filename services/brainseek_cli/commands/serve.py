import click


@click.command("serve")
@click.argument("service", type=click.Choice(["query", "ingest", "model"]))
def command(service: str) -> None:
    """Run one service of a deployment, set up by BRAINSEEK_* variables."""
    from brainseek.backend import Backend
    from brainseek.logs import configure_logging
    from brainseek.settings import load_settings
    from brainseek_cli.processes import children_of
    from brainseek_cli.supervisor import Supervisor

    configure_logging(service)
    settings = load_settings()
    children = children_of([service], settings, {"BRAINSEEK_REDIS_URL": settings.required_redis_url})
    Backend(settings).prepare()
    with Supervisor(children) as supervisor:
        supervisor.wait()
