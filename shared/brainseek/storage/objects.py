"""The one interface to folders and buckets, whether BrainSeek's own or watched."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol


class Entry(NamedTuple):
    key: str
    size: int
    token: str  # changes whenever the content does
    modified: float


class ObjectStore(Protocol):
    """Keys are relative POSIX paths. A missing key raises NotFoundError, and an outage UnavailableError."""

    def create(self) -> None:
        """Makes the folder or bucket, unless it is there."""

    def list(self, prefix: str = "") -> Iterator[Entry]:
        """Every object whose key starts with `prefix`, at any depth, in no particular order."""

    def stat(self, key: str) -> Entry: ...

    def get(self, key: str) -> bytes: ...

    def stream(self, key: str) -> Iterator[bytes]: ...

    def fetch(self, key: str, scratch: Path) -> Path:
        """A local folder that has the object at `key` below it: the store's own, or `scratch` after a download."""

    def put(self, key: str, content: bytes | Path) -> None:
        """Readers see all of the object or none of it."""

    def delete(self, key: str) -> None:
        """Deleting what is not there is no error."""
