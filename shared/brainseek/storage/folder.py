"""A folder as an object store."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from brainseek.errors import InputError, NotFoundError, UnavailableError
from brainseek.storage.objects import Entry


class FolderStore:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, key: str) -> Path:
        if key.startswith("/") or ".." in key.split("/"):
            raise InputError(f"The path {key!r} leads out of its folder.", cause="bad-path")
        return self.root / key

    def create(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)

    def list(self, prefix: str = "") -> Iterator[Entry]:
        with self._reaching(""):
            if not self.root.is_dir():
                raise FileNotFoundError
            folder = prefix[: prefix.rfind("/") + 1]
            yield from self._walk(folder, prefix, frozenset())

    def _walk(self, folder: str, prefix: str, above: frozenset[Path]) -> Iterator[Entry]:
        real = (self.root / folder).resolve()
        if real in above:  # a link back to a parent
            return
        try:
            with os.scandir(real) as found:
                children = [child for child in found if (folder + child.name).startswith(prefix)]
        except FileNotFoundError:
            return
        for child in children:
            if child.is_dir():
                # Such folders belong to the file system, and are often unreadable.
                if not child.name.startswith(".") and child.name != "lost+found":
                    yield from self._walk(f"{folder}{child.name}/", prefix, above | {real})
            elif child.is_file():
                with suppress(FileNotFoundError):
                    yield _entry(folder + child.name, child.stat())

    def stat(self, key: str) -> Entry:
        with self._reaching(key) as path:
            if path.is_dir():
                raise FileNotFoundError
            return _entry(key, path.stat())

    def get(self, key: str) -> bytes:
        with self._reaching(key) as path:
            return path.read_bytes()

    def stream(self, key: str) -> Iterator[bytes]:
        with self._reaching(key) as path, path.open("rb") as file:
            while chunk := file.read(1 << 20):
                yield chunk

    def fetch(self, key: str, scratch: Path) -> Path:
        self.stat(key)
        return self.root

    def put(self, key: str, content: bytes | Path) -> None:
        with self._reaching(key, missing=UnavailableError) as path:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f".{uuid.uuid4().hex}.partial")
            try:
                if isinstance(content, Path):
                    shutil.copyfile(content, partial)
                else:
                    partial.write_bytes(content)
                with partial.open("rb") as written:
                    os.fsync(written.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def delete(self, key: str) -> None:
        with self._reaching(key) as path:
            path.unlink(missing_ok=True)
            with suppress(OSError):  # stops at the first folder that is not empty
                for parent in Path(key).parents[:-1]:
                    (self.root / parent).rmdir()

    @contextmanager
    def _reaching(self, key: str, missing: type[Exception] = NotFoundError) -> Iterator[Path]:
        path = self.path(key)
        try:
            yield path
        except (FileNotFoundError, NotADirectoryError) as error:
            if not self.root.is_dir():
                raise UnavailableError(f"The folder {self.root} is not there. Is its disk mounted?") from error
            raise missing(f"There is no file {path}.") from error
        except OSError as error:
            raise UnavailableError(f"Cannot use {error.filename or path}: {error.strerror}.") from error


def _entry(key: str, stat: os.stat_result) -> Entry:
    return Entry(key, stat.st_size, f"{stat.st_size}-{stat.st_mtime_ns}", stat.st_mtime)
