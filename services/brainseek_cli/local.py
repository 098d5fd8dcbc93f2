"""All of BrainSeek on one machine."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from brainseek import keys
from brainseek.backend import Backend
from brainseek.client import Client
from brainseek.errors import ConflictError, UnavailableError
from brainseek.home import KEY_FILE, RUN_LINK, SOCKET_FILE, URL_FILE
from brainseek.jobs import ledger
from brainseek.logs import configure_logging
from brainseek.operations.scratch import remove_unless_in_use, scratch_folder
from brainseek.settings import Settings
from brainseek_cli.chores import doing_chores
from brainseek_cli.installation import sole_owner
from brainseek_cli.processes import SERVICES, children_of
from brainseek_cli.supervisor import Child, Supervisor
from brainseek_cli.valkey import valkey_command

_START_SECONDS = 120


@contextmanager
def running(settings: Settings) -> Iterator[tuple[Client, Supervisor]]:
    """Starts the services, and gives an admin's client once they answer."""
    configure_logging("up")
    with ExitStack() as stack:
        stack.enter_context(sole_owner(settings.home))
        _check_port_is_free(settings)
        key = settings.api_key.get_secret_value() if settings.api_key else _kept_key(settings.home)
        environment = {"HOME": str(settings.home), "HOST": settings.host, "PORT": str(settings.port), "API_KEY": key}
        environment["ADMIN_READS_ANYWHERE"] = os.environ.get("BRAINSEEK_ADMIN_READS_ANYWHERE", "true")
        servers, run = [], stack.enter_context(_run_folder(settings.home))
        if not settings.redis_url:
            servers.append(Child("valkey", valkey_command(run / SOCKET_FILE)))
            environment["REDIS_URL"] = f"unix://{run / SOCKET_FILE}"
        backend = _prepared(settings.model_copy(update={"redis_url": settings.redis_url or environment["REDIS_URL"]}))
        named = {f"BRAINSEEK_{name}": value for name, value in environment.items()}
        supervisor = stack.enter_context(Supervisor([*servers, *children_of(SERVICES, settings, named, run)]))
        stack.enter_context(doing_chores(backend, supervisor, run))
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
        client = stack.enter_context(Client(f"http://{f'[{host}]' if ':' in host else host}:{settings.port}", key))
        (settings.home / URL_FILE).write_text(client.url)
        stack.callback((settings.home / URL_FILE).unlink, missing_ok=True)
        _wait_for(client)
        yield client, supervisor


def announce(client: Client, settings: Settings) -> str:
    link = client.sign_in_link()
    click.echo(f"BrainSeek serves {settings.home} at {client.url}. Ctrl-C stops it.")
    click.echo(f"This link opens the web app, signed in, once (`brainseek open` makes another):\n\n  {link}\n")
    return link


@contextmanager
def _run_folder(home: Path) -> Iterator[Path]:
    """Not in the home folder, because the path of a socket must be short. Its lock keeps cleaners of /tmp away."""
    link = home / RUN_LINK
    if link.is_symlink() and link.readlink().match("/tmp/brainseek-*"):  # a predecessor was killed
        remove_unless_in_use(link.readlink())
    link.unlink(missing_ok=True)
    with scratch_folder(Path("/tmp")) as folder:
        link.symlink_to(folder)
        try:
            yield folder
        finally:
            link.unlink(missing_ok=True)


def _check_port_is_free(settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    deadline = time.monotonic() + 1  # the children of a killed predecessor take a moment to go
    while True:
        try:
            return socket.create_server((settings.host, settings.port), family=family).close()
        except OSError as error:
            if time.monotonic() > deadline:
                raise ConflictError(f"Cannot serve on port {settings.port}: {error.strerror}. Give --port.") from error
            time.sleep(0.1)


def _kept_key(home: Path) -> str:
    path = home / KEY_FILE
    if not path.exists() or not path.read_text().strip():
        path.touch(mode=0o600)
        path.write_text(keys.new_secret())
    return path.read_text().strip()


def _prepared(settings: Settings) -> Backend:
    backend = Backend(settings)
    backend.prepare()
    if not settings.database_url:  # no other machine has workers, so what seems to run was interrupted
        with backend.catalog.write() as session:
            for job in ledger.running(session, expired_only=False):
                ledger.postpone(session, job, 0)
    backend.catalog.engine.dispose()
    return backend


def _wait_for(client: Client) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            client.request("GET", "/session")
            return
        except UnavailableError as error:
            if time.monotonic() > deadline:
                raise UnavailableError("The query service did not start. The log above says why.") from error
            time.sleep(0.1)
