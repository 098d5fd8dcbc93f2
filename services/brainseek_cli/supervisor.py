"""Child processes that are restarted when they die, and never outlive their parent."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import structlog

log = structlog.get_logger()

# The child's standard input is a pipe from the supervisor. When that closes, even by SIGKILL, its group is ended.
_WITH_LIFELINE = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) & exec "$@" </dev/null 3<&-'
_GRACE_SECONDS = 4


@dataclass
class Child:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    process: "subprocess.Popen[bytes] | None" = None
    started_at: float = 0.0
    pause: float = 0.0  # before a restart; it grows while the child keeps dying young

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            ["sh", "-c", _WITH_LIFELINE, "sh", *self.command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # logs go to standard error
            env={**os.environ, **self.environment},
            process_group=0,  # not a session of its own, which Linux would give its share of the cores despite `nice`
        )

    def revive(self) -> None:
        if self.process and self.process.poll() is not None:
            log.warning("restarting", child=self.name, status=self.process.returncode)
            self.end(0)
            died_young = time.monotonic() - self.started_at < 1.5
            self.pause = min(10.0, 2 * self.pause + 0.1) if died_young else 0.0
            self.started_at = time.monotonic()
        if self.process is None and time.monotonic() >= self.started_at + self.pause:
            self.start()

    def end(self, patience: float) -> None:
        """Ends all that the child started too."""
        if self.process and self.process.stdin:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(max(0, patience))
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.stdin.close()
            self.process.wait()
        self.process = None


class Supervisor:
    """Inside the `with` block, SIGTERM and Ctrl-C raise KeyboardInterrupt, which ends the block quietly."""

    def __init__(self, children: Sequence[Child]) -> None:
        self.children = children
        self._over = threading.Event()
        self._keeper = threading.Thread(target=self._keep_alive)

    def __enter__(self) -> Self:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup keeps its meaning
                signal.signal(number, signal.default_int_handler)
        self._keeper.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
        self._over.set()
        self._keeper.join()
        # The first child goes last, since the others may need it to stop cleanly.
        for group in (self.children[1:], self.children[:1]):
            for child in group:
                if child.process:
                    child.process.terminate()
            deadline = time.monotonic() + _GRACE_SECONDS
            for child in group:
                child.end(deadline - time.monotonic())
        return kind is KeyboardInterrupt

    def living(self) -> list[str]:
        return [child.name for child in self.children if child.process]

    def wait(self) -> None:
        self._over.wait()

    def _keep_alive(self) -> None:
        while True:
            for child in self.children:
                with suppress(OSError):  # out of processes or memory for now
                    child.revive()
            if self._over.wait(0.1):
                return
