"""Bringing an original within reach of the readers."""

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from brainseek.backend import Backend
from brainseek.errors import InputError, NotFoundError
from brainseek.imaging.formats.filesets import named_files
from brainseek.intake.originals import find_parts, token_of
from brainseek.storage.objects import Entry


class Original:
    """A file or a folder, with the companions that its header names."""

    def __init__(self, backend: Backend, root: str, key: str) -> None:
        self._places, self._root, self._key = backend.places, root, key
        self._store = backend.places.open(root)
        self.entries = find_parts(self._store, key)
        self.companions: list[str] = []
        self.paths: list[Path] = []

    @property
    def token(self) -> str:
        return token_of([*self.entries, *self.companions], self.entries)

    @property
    def modified(self) -> float:
        return max(entry.modified for entry in self.entries.values())

    def fetch(self, scratch: Path) -> Path:
        """The path to read. A companion that is not there is left for the reader to name."""
        path = self._fetch(self.entries, scratch) / self._key
        while path.is_file() and (new := self._named_by(path) - {self._key, *self.companions}):
            self.companions += sorted(new)
            self.entries |= (found := self._stat(new))
            self._fetch(found, scratch)
        return path

    def has_changed(self) -> bool:
        return (find_parts(self._store, self._key) | self._stat(self.companions)) != self.entries

    def _named_by(self, path: Path) -> set[str]:
        try:
            return {posixpath.join(posixpath.dirname(self._key), name) for name in named_files(path)}
        except PermissionError as error:
            raise no_permission(error) from error

    def _stat(self, keys: Iterable[str]) -> dict[str, Entry]:
        found = {}
        for key in keys:
            with suppress(NotFoundError):
                found[key] = self._store.stat(key)
        return found

    def _fetch(self, keys: Iterable[str], scratch: Path) -> Path:
        folder = scratch
        for key in keys:
            self._places.check_part(self._root, key)
            folder = self._store.fetch(key, scratch)
            self.paths.append(folder / key)
        return folder


def no_permission(error: PermissionError) -> InputError:
    message = f"BrainSeek may not read {error.filename}. Allow it, then run `brainseek file retry`."
    return InputError(message, cause="no-permission")
