"""The places that originals lie in, and which of them may be read."""

import posixpath
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from brainseek.errors import ForbiddenError, InputError
from brainseek.settings import Settings
from brainseek.storage.folder import FolderStore
from brainseek.storage.objects import ObjectStore

if TYPE_CHECKING:
    from minio import Minio

# Starts a place inside BrainSeek's own store, so that the catalog stays true when the store moves.
OWN = "own:"


def is_bucket(uri: str) -> bool:
    return uri.startswith("s3://")


def normalise(uri: str) -> str:
    """The one spelling of an s3:// URI, a file:// URI or an absolute path."""
    if uri.startswith("file://"):
        uri = unquote(uri.removeprefix("file://"))
    if is_bucket(uri) and uri[5:].strip("/") and not {".", ".."} & set(uri.split("/")):
        return uri.rstrip("/")
    if uri.startswith("/"):
        return posixpath.normpath(uri)
    raise InputError(f"{uri!r} is neither s3://bucket/key nor an absolute path on the server.", cause="bad-path")


def lies_in(uri: str, place: str) -> bool:
    return f"{uri}/".startswith(f"{place.rstrip('/')}/")


class Places:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.own_uri = normalise(settings.objects_url or str(settings.home / "objects"))

    @cached_property
    def _s3(self) -> "Minio":
        from brainseek.storage.bucket import connect  # many installations have no bucket

        return connect(self._settings)

    def resolve(self, uri: str) -> str:
        return f"{self.own_uri}/{uri.removeprefix(OWN)}" if uri.startswith(OWN) else uri

    def open(self, uri: str) -> ObjectStore:
        uri = self.resolve(uri)
        if not is_bucket(uri):
            return FolderStore(Path(uri))
        from brainseek.storage.bucket import BucketStore

        return BucketStore(self._s3, uri)

    def check_allowed(self, uri: str, *, by_admin: bool, watched: Iterable[str] = ()) -> None:
        """Links are followed first, so that none leads out of an allowed folder."""
        if lies_in(_real(uri), _real(self.own_uri)):
            raise ForbiddenError(f"{uri} lies in BrainSeek's own store.")
        if by_admin and self._settings.admin_reads_anywhere:
            return
        allowed = [*map(normalise, self._settings.allowed_sources), *watched]
        if not any(lies_in(_real(uri), _real(place)) for place in allowed):
            raise ForbiddenError(f"{uri} is not in a place that may be read. Add it to BRAINSEEK_ALLOWED_SOURCES.")

    def check_part(self, root: str, key: str) -> None:
        """For a file below a place that was allowed when it was watched or registered."""
        if not root.startswith(OWN):
            self.check_allowed(f"{root}/{key}", by_admin=True, watched=[root])


def _real(uri: str) -> str:
    return uri if is_bucket(uri) else str(Path(uri).resolve())
