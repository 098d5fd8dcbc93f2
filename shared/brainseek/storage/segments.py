"""Immutable pieces of a feature matrix.

A segment is one object of small arrays, which Redis may cache and the reader holds in memory, and one .npy object
for each big array, which the reader maps from a local copy.
"""

import io
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from brainseek.arrays import Array, Arrays, pack, read_only, unpack
from brainseek.storage.artifacts import new_id
from brainseek.storage.cache import Cache
from brainseek.storage.objects import ObjectStore

_IMAGES, _VERSIONS, _MAPPED = "row_images", "row_versions", "mapped_names"


@dataclass(frozen=True, eq=False)
class Segment:
    images: Array  # each row's image, by its number in the catalog
    versions: Array
    arrays: Arrays  # the method's own


class Segments:
    def __init__(self, objects: ObjectStore, cache: Cache, scratch: Path) -> None:
        self._objects, self._cache, self._scratch = objects, cache, scratch

    def save(
        self, generation: str, images: Sequence[int], versions: Sequence[int], arrays: Arrays, mapped: Collection[str]
    ) -> str:
        segment = new_id()
        # A small array is cheaper held than mapped: each map costs an object and a file descriptor.
        big = [name for name in arrays if name in mapped and arrays[name].nbytes > 1 << 20]
        for name in big:
            buffer = io.BytesIO()
            np.save(buffer, arrays[name], allow_pickle=False)
            self._objects.put(_mapped_key(generation, segment, name), buffer.getvalue())
        held = {name: array for name, array in arrays.items() if name not in big}
        keys = {_IMAGES: np.array(images, np.int64), _VERSIONS: np.array(versions, np.int64)}
        packed = pack({**held, **keys, _MAPPED: np.array(big, str)})
        self._objects.put(segment_key(generation, segment), packed)
        self._cache.put(segment_key(generation, segment), packed)
        return segment

    def load(self, generation: str, segment: str) -> Segment:
        arrays = unpack(self._cache.get(segment_key(generation, segment), self._objects.get))
        for name in arrays.pop(_MAPPED).tolist():
            key = _mapped_key(generation, segment, name)
            # The map outlives the downloaded file's name, and the disk gets the space back when the map goes.
            with tempfile.TemporaryDirectory(dir=self._scratch) as scratch:
                mapped = np.load(self._objects.fetch(key, Path(scratch)) / key, mmap_mode="r", allow_pickle=False)
            arrays[name] = np.asarray(mapped)
        arrays = {name: read_only(array) for name, array in arrays.items()}
        return Segment(arrays.pop(_IMAGES), arrays.pop(_VERSIONS), arrays)

    def evict(self, generation: str, segments: Collection[str]) -> None:
        for segment in segments:
            self._cache.drop(segment_key(generation, segment))


def segment_key(generation: str, segment: str) -> str:
    return f"generations/{generation}/{segment}/held.npz"


def _mapped_key(generation: str, segment: str, name: str) -> str:
    return f"generations/{generation}/{segment}/{name}.npy"
