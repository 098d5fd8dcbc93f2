"""What a supervisor does beside keeping its children alive."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import structlog
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from brainseek.backend import Backend
from brainseek.errors import ConflictError
from brainseek.metrics.timings import timings_of
from brainseek.metrics.work import WorkCollector
from brainseek.operations import presence
from brainseek.operations.scratch import sweep_scratch
from brainseek_cli.supervisor import Supervisor
from brainseek_cli.watchdog import Watchdog

log = structlog.get_logger()


@contextmanager
def doing_chores(backend: Backend, supervisor: Supervisor, metrics: Path) -> Iterator[None]:
    """Reports to `brainseek status`, watches the workers, and clears away the scratch folders of killed ones."""
    name, over, watchdog = uuid.uuid4().hex, threading.Event(), Watchdog(backend, supervisor.children)

    def do_chores() -> None:
        while not over.wait(presence.RENEW_SECONDS):
            try:
                seen = presence.Presence(processes=supervisor.living(), timings=timings_of(WorkCollector(metrics)))
                presence.announce(backend.redis, name, seen)
                watchdog.look()
                sweep_scratch(backend.scratch_root)
            except Exception:
                log.exception("chores failed")

    threading.Thread(target=do_chores, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def answer_probes(host: str, port: int, supervisor: Supervisor, metrics: Path) -> None:
    """Serves /metrics and /healthz for a service that has no HTTP server of its own."""

    class Probes(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, body = HTTPStatus.NOT_FOUND, b""
            if self.path == "/metrics":
                status, body = HTTPStatus.OK, generate_latest(WorkCollector(metrics))
            elif self.path == "/healthz":
                all_live = len(supervisor.living()) == len(supervisor.children)
                status = HTTPStatus.OK if all_live else HTTPStatus.SERVICE_UNAVAILABLE
            self.send_response(status)
            self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """Probes come every few seconds."""

    try:
        server = ThreadingHTTPServer((host, port), Probes)
    except OSError as error:
        raise ConflictError(f"Cannot serve on port {port}: {error.strerror}. Set BRAINSEEK_METRICS_PORT.") from error
    threading.Thread(target=server.serve_forever, daemon=True).start()
