"""Whether a unit of the object store is whole, and fetching it from a backup if it is not."""

import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path

import numpy as np

from brainseek.arrays import unpack
from brainseek.backend import Backend
from brainseek.errors import NotFoundError
from brainseek.intake.originals import hash_files
from brainseek.operations.backup import copy_object
from brainseek.operations.usage import stored_units
from brainseek.storage.objects import ObjectStore

_DAMAGE = (NotFoundError, zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError)


class Stock:
    """The units of a store as they were listed. Without `reads`, an object that is there counts as sound."""

    def __init__(self, backend: Backend, objects: ObjectStore, *, reads: bool) -> None:
        self._backend, self._objects, self._reads = backend, objects, reads
        self._keys = {unit: [entry.key for entry in entries] for unit, entries in stored_units(objects).items()}

    def is_sound(self, unit: str, members: Collection[str] = ()) -> bool:
        """`members` are names that it must have below it."""
        keys = self._keys.get(unit, [])
        if not keys or not {f"{unit}/{member}" for member in members} <= set(keys):
            return False
        try:
            return not self._reads or self._read(unit, keys)
        except _DAMAGE:
            return False

    def hand_over(self, unit: str) -> None:
        """Copies the unit into the installation's store."""
        for key in self._keys[unit]:
            copy_object(self._backend, self._objects, self._backend.objects, key)

    def _read(self, unit: str, keys: list[str]) -> bool:
        with self._backend.scratch() as scratch:
            paths = [self._objects.fetch(key, scratch) / key for key in keys]
            if unit.startswith("originals/"):
                return unit == f"originals/{hash_files(paths)}"
            return all(_arrays_are_whole(path) for path in paths)


def _arrays_are_whole(path: Path) -> bool:
    """An archive has checksums. Of a mapped array, only the length can be tested."""
    if path.suffix == ".npy":
        return np.load(path, mmap_mode="r", allow_pickle=False) is not None
    mapped = unpack(path.read_bytes()).get("mapped_names", ())  # of a segment
    return all(path.with_name(f"{name}.npy").is_file() for name in mapped)
