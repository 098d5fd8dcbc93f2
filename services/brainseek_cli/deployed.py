"""One service of a deployment."""

from brainseek.backend import Backend
from brainseek.home import DEFAULT_PORT
from brainseek.logs import configure_logging
from brainseek.settings import Settings
from brainseek_cli.chores import doing_chores
from brainseek_cli.probes import answer_probes
from brainseek_cli.processes import SERVICES, children_of
from brainseek_cli.supervisor import Supervisor


def serve(service: str, settings: Settings) -> None:
    configure_logging(service)
    backend = Backend(settings)
    with backend.scratch() as metrics:
        children = children_of([service], settings, {"BRAINSEEK_REDIS_URL": settings.required_redis_url}, metrics)
        backend.prepare()
        backend.catalog.engine.dispose()
        with Supervisor(children) as supervisor, doing_chores(backend, supervisor, metrics):
            if service != "query":
                port = settings.metrics_port or DEFAULT_PORT + SERVICES.index(service)
                answer_probes(settings, port, supervisor, metrics)
            supervisor.wait()
