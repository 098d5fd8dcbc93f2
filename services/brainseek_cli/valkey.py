"""A real Valkey or Redis server for `brainseek up`, and other programs from conda-forge."""

import asyncio
import fcntl
import shutil
import sys
from pathlib import Path

import platformdirs

from brainseek.errors import UnavailableError
from brainseek_cli.output import tell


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


def from_conda_forge(package: str, folder: Path | None = None) -> Path:
    """The folder with the package's programs, in `folder` or else the user's cache."""
    prefix = (folder or platformdirs.user_cache_path("brainseek", ensure_exists=True)) / package
    complete = prefix / "complete"
    with prefix.with_name(f"{package}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            tell(f"Fetching {package} from conda-forge into {prefix} (once).")
            asyncio.run(_install(package, prefix))
            complete.touch()
    return prefix / "bin"


async def _install(package: str, prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
