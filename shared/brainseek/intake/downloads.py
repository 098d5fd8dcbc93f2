"""An original, as one stream of bytes."""

import posixpath
import tarfile
from collections.abc import Iterable, Iterator

from brainseek.backend import Backend
from brainseek.catalog.tables import File
from brainseek.intake.bundles import SUFFIX
from brainseek.intake.originals import find_parts
from brainseek.storage.objects import Entry, ObjectStore


def download(backend: Backend, file: File) -> tuple[str, Iterator[bytes]]:
    """A file name and the content. Several parts come as a bundle that could be uploaded again."""
    store = backend.places.open(file.root)
    parts = find_parts(store, file.key) | {key: store.stat(key) for key in file.companions}
    for key in parts:
        backend.places.check_part(file.root, key)
    folder, name = posixpath.split(file.key)
    if list(parts) == [file.key]:
        return name, store.stream(file.key)
    return name + SUFFIX, _bundled(store, folder, parts.values())


def _bundled(store: ObjectStore, folder: str, parts: Iterable[Entry]) -> Iterator[bytes]:
    for part in parts:
        member = tarfile.TarInfo(posixpath.relpath(part.key, folder or "."))
        member.size, member.mtime = part.size, int(part.modified)
        yield member.tobuf()
        yield from store.stream(part.key)
        yield bytes(-part.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)
