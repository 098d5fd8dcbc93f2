"""What a supervisor does beside keeping its children alive."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import structlog

from brainseek.backend import Backend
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
