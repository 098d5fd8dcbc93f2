"""Which images a search should find, and which images stand in for a large collection."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import xxhash

from brainseek.arrays import Array
from brainseek.errors import InputError

_LEAST_OF_A_LABEL = 10


class Entry(NamedTuple):
    name: str
    label: str | None  # images with equal labels are relevant to each other
    sample: str | None = None  # shared by the channels of a multicolour sample
    voxel_hash: str | None = None  # shared by copies
    line: str | None = None
    flagged: bool = False


class Truth:
    """An entry for each row of a matrix, or None for a void row. Only images with a label take part.

    Whatever is sampled depends on the images' names alone, so two matrices of the same images get the same queries.
    """

    def __init__(self, entries: Sequence[Entry | None]) -> None:
        known = {row: entry for row, entry in enumerate(entries) if entry and entry.label is not None}
        self.entries = dict(sorted(known.items(), key=lambda item: shuffled(item[1].name)))
        self.unlabelled = sum(entry is not None for entry in entries) - len(known)
        self._labelled = np.isin(np.arange(len(entries)), list(known))
        self._labels = _codes(entry and entry.label for entry in entries)
        self._samples = _codes(entry and entry.sample for entry in entries)
        self._voxels = _codes(entry and entry.voxel_hash for entry in entries)

    def candidates(self, query: int) -> Array:
        """A bool per row. The query, its copies and the other channels of its sample are neither right nor wrong."""
        return self._labelled & (self._samples != self._samples[query]) & (self._voxels != self._voxels[query])

    def relevant(self, query: int) -> Array:
        return self.candidates(query) & (self._labels == self._labels[query])

    def queries(self, most: int, among: Iterable[int] | None = None) -> list[int]:
        """Rows that have a relevant image to find, and another to tell it from."""
        samples_per_label = np.bincount(np.unique([self._labels, self._samples], axis=1)[0])
        if len(np.unique(self._labels[self._labelled])) < 2:
            return []
        rows = (row for row in (self.entries if among is None else among) if samples_per_label[self._labels[row]] > 1)
        return list(islice((row for row in rows if self.relevant(row).any()), most))

    def required_queries(self, most: int) -> list[int]:
        if queries := self.queries(most):
            return queries
        labels = len({entry.label for entry in self.entries.values()})
        raise InputError(
            f"There is nothing to score: {len(self.entries)} images have the field, with {labels} different values. "
            "It takes two values, one of which two samples share. Add metadata, or choose another field.",
            cause="no-ground-truth",
        )

    def excerpt(self, most: int) -> list[int]:
        """Up to `most` rows, in which the images of a label stay together. Labels with one image come last."""
        by_label = defaultdict(list)
        for row, entry in self.entries.items():
            by_label[entry.label].append(row)
        each = most if len(self.entries) <= most else max(_LEAST_OF_A_LABEL, most // len(by_label))
        labels = sorted(by_label, key=lambda label: (len(by_label[label]) == 1, shuffled(str(label))))
        return [row for label in labels for row in by_label[label][:each]][:most]


def shuffled(name: str) -> int:
    """A sort key for an order that looks random and never changes."""
    return xxhash.xxh3_64_intdigest(name.encode())


def _codes(values: Iterable[object]) -> Array:
    """Equal numbers for equal values. None equals nothing."""
    first_rows: dict[object, int] = {}
    return np.array([row if v is None else first_rows.setdefault(v, row) for row, v in enumerate(values)], np.int32)
