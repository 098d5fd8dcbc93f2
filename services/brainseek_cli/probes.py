"""/metrics and /healthz for a service that has no HTTP server of its own."""

import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from brainseek.errors import ConflictError, UnauthorizedError
from brainseek.metrics.scraping import admit_scraper
from brainseek.metrics.work import WorkCollector
from brainseek.settings import Settings
from brainseek_cli.supervisor import Supervisor


def answer_probes(settings: Settings, port: int, supervisor: Supervisor, metrics: Path) -> None:
    def answer(path: str, authorization: str) -> tuple[HTTPStatus, bytes]:
        if path == "/healthz":
            all_live = len(supervisor.living()) == len(supervisor.children)
            return HTTPStatus.OK if all_live else HTTPStatus.SERVICE_UNAVAILABLE, b""
        if path != "/metrics":
            return HTTPStatus.NOT_FOUND, b""
        try:
            admit_scraper(settings, authorization)
        except UnauthorizedError as error:
            return HTTPStatus.UNAUTHORIZED, str(error).encode()
        return HTTPStatus.OK, generate_latest(WorkCollector(metrics))

    class Probes(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, body = answer(self.path, self.headers.get("Authorization", ""))
            self.send_response(status)
            self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """Probes come every few seconds."""

    try:
        server = ThreadingHTTPServer((settings.host, port), Probes)
    except OSError as error:
        raise ConflictError(f"Cannot serve on port {port}: {error.strerror}. Set BRAINSEEK_METRICS_PORT.") from error
    threading.Thread(target=server.serve_forever, daemon=True).start()
