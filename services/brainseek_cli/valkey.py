"""A real Valkey or Redis server for `brainseek up`."""

import shutil
import sys
from pathlib import Path

from brainseek.errors import UnavailableError
from brainseek_cli.conda_forge import from_conda_forge


def valkey_command(socket: Path) -> list[str]:
    """It keeps nothing on disk: the catalog and the object store are the truth."""
    server = shutil.which("valkey-server") or shutil.which("redis-server") or _fetched_valkey()
    options = {"port": 0, "unixsocket": socket, "unixsocketperm": 700, "dir": socket.parent, "save": ""}
    options |= {"appendonly": "no", "maxmemory-policy": "noeviction", "logfile": socket.with_suffix(".log")}
    return [str(server), *(word for name, value in options.items() for word in (f"--{name}", str(value)))]


def _fetched_valkey() -> Path:
    try:
        return from_conda_forge("valkey-server") / "valkey-server"
    except Exception as error:  # rattler's errors share no base class
        command = "brew install valkey" if sys.platform == "darwin" else "sudo apt install redis-server"
        raise UnavailableError(
            f"No valkey-server or redis-server is on PATH, and none could be fetched ({error}). "
            f"Run `{command}`, or set BRAINSEEK_REDIS_URL."
        ) from error
