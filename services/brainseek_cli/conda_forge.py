"""Programs from conda-forge, for machines that lack them."""

import asyncio
import fcntl
from pathlib import Path

import platformdirs

from brainseek_cli.output import tell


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
