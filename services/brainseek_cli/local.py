"""All of BrainSeek on one machine."""

import fcntl
import os
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from brainseek import keys
from brainseek.backend import Backend
from brainseek.client import Client
from brainseek.errors import ConflictError, UnavailableError
from brainseek.home import KEY_FILE, URL_FILE
from brainseek.jobs import ledger
from brainseek.logs import configure_logging
from brainseek.settings import Settings
from brainseek_cli.processes import SERVICES, children_of
from brainseek_cli.supervisor import Child, Supervisor
from brainseek_cli.valkey import valkey_command

_START_SECONDS = 120


@contextmanager
def running(settings: Settings) -> Iterator[tuple[Client, Supervisor]]:
    """Starts the services, and gives an admin's client once they answer."""
    configure_logging("up")
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        stack.enter_context(_sole_owner(settings.home))
        _check_port_is_free(settings)
        key = settings.api_key.get_secret_value() if settings.api_key else _kept_key(settings.home)
        environment = {"HOME": str(settings.home), "HOST": settings.host, "PORT": str(settings.port), "API_KEY": key}
        environment["ADMIN_READS_ANYWHERE"] = os.environ.get("BRAINSEEK_ADMIN_READS_ANYWHERE", "true")
        servers = []
        if not settings.redis_url:
            # Not in the home folder: the path of a socket must be short.
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="brainseek-", dir="/tmp"))) / "valkey"
            servers.append(Child("valkey", valkey_command(path)))
            environment["REDIS_URL"] = f"unix://{path}"
        _prepare(settings)
        named = {f"BRAINSEEK_{name}": value for name, value in environment.items()}
        supervisor = stack.enter_context(Supervisor([*servers, *children_of(SERVICES, settings, named)]))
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
def _sole_owner(home: Path) -> Iterator[None]:
    with (home / "up.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            message = f"BrainSeek is running on {home} already. Stop it, or set BRAINSEEK_HOME to another folder."
            raise ConflictError(message, cause="home-in-use") from error
        yield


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


def _prepare(settings: Settings) -> None:
    shutil.rmtree(settings.home / "scratch", ignore_errors=True)
    backend = Backend(settings)
    backend.prepare()
    if not settings.database_url:  # no other machine has workers, so what seems to run was interrupted
        with backend.catalog.write() as session:
            for job in ledger.running(session, expired_only=False):
                ledger.postpone(session, job, 0)
    backend.catalog.engine.dispose()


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
