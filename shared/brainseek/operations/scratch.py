"""Folders for work in progress. Each is locked while in use, so those of killed processes can be told apart."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LEAST_AGE_SECONDS = 600


@contextmanager
def scratch_folder(root: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="brainseek-", dir=root) as folder, _locked(Path(folder)):
        yield Path(folder)


def sweep_scratch(root: Path) -> None:
    for folder in root.glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > _LEAST_AGE_SECONDS:
                remove_unless_in_use(folder)


def remove_unless_in_use(folder: Path) -> None:
    with suppress(OSError), _locked(folder):
        shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
