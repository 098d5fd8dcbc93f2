"""One generation, loaded, and matched with the images as they are now."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from brainseek.arrays import Array
from brainseek.backend import Backend
from brainseek.catalog.tables import Generation
from brainseek.methods.base import Example, Matrix
from brainseek.recipe import Recipe
from brainseek.search.directory import Directory
from brainseek.storage.segments import Segment

NO_ROW = -1


class Placed(NamedTuple):
    segment: Segment
    slots: Array  # of each row's image, in the directory


class View:
    """`directory` must have been read after `generation`, so that it knows every image that has a row."""

    def __init__(
        self, backend: Backend, generation: Generation, directory: Directory, loaded: Mapping[str, Placed] | None = None
    ) -> None:
        self.generation, self.directory = generation, directory
        self.recipe = Recipe(**generation.recipe)
        self.method = backend.artifacts.method(self.recipe, generation.method)
        self.model = backend.artifacts.model(generation.id, self.method)
        self._artifacts = backend.artifacts

        def place(segment_id: str) -> Placed:
            segment = backend.segments.load(generation.id, segment_id)
            return Placed(segment, np.searchsorted(directory.ids, segment.images))

        self.loaded = {part["id"]: (loaded or {}).get(part["id"]) or place(part["id"]) for part in generation.segments}
        parts = self.loaded.values()
        self.matrix = Matrix([part.segment.arrays for part in parts], [len(part.slots) for part in parts])
        self.slots = np.concatenate([np.empty(0, np.intp), *(part.slots for part in parts)])
        self._versions = np.concatenate([np.empty(0, np.int64), *(part.segment.versions for part in parts)])

        # Rows are in the log's order, so an image's last row is its newest.
        rows = np.arange(len(self.slots))
        current = (directory.present[self.slots]) & (self._versions >= directory.born[self.slots])
        self.row_of_slot = np.full(len(directory), NO_ROW)
        np.maximum.at(self.row_of_slot, self.slots[current], rows[current])
        self.valid = self.row_of_slot[self.slots] == rows

    def example(self, slot: int) -> Example | None:
        """An image of this collection as a query, even one that has no row yet. None if it is described otherwise."""
        entry, row = self.directory.entries[slot], self.row_of_slot[slot]
        described_alike = entry.description_id == self.generation.description_id
        if row != NO_ROW and (self._versions[row] == entry.version or not described_alike):
            return self.matrix[row]
        return self.encode(entry.folder) if described_alike else None

    def encode(self, folder: str) -> Example:
        return Example(self.model.encode([self._artifacts.description(folder, self.method.description)]), 0)
