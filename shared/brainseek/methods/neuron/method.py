"""The neuron search as a method."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from brainseek.arrays import Array, Arrays
from brainseek.errors import InputError
from brainseek.imaging.scan import Scan
from brainseek.imaging.shapes import mirror, voxels_of
from brainseek.imaging.signal import Signal
from brainseek.imaging.space import Space
from brainseek.methods.base import Matrix, Method, MethodSettings, Model, Query, Ranking, best_rows


class NeuronModel(Model):
    def __init__(self, space: Space) -> None:
        self.space = space
        self.grid = space.grid.binned(5.0)

    def encode(self, descriptions: Sequence[Arrays]) -> Arrays:
        from brainseek.imaging.shapes import points_of

        signals = map(Signal.from_arrays, descriptions)
        stained = [self._cells(points_of(signal.values, signal.grid)).ravel() for signal in signals]
        return {"stained": np.ascontiguousarray(np.packbits(stained, axis=0, bitorder="little").T)}

    def rank(self, matrix: Matrix, query: Query) -> Ranking:
        if query.shape is None:
            raise InputError("The neuron search needs a shape.")
        shapes = [query.shape, mirror(query.shape, self.space)][: 1 + query.mirror]
        sides = np.array([self._contrast(matrix, shape) for shape in shapes])
        rows = best_rows(sides.max(axis=0), query.allowed, query.limit)
        return Ranking(rows, sides.max(axis=0)[rows], sides.argmax(axis=0)[rows] == 1 if query.mirror else None)

    def _cells(self, shape: Array) -> Array:
        cells = np.zeros(self.grid.shape, bool)
        cells[tuple(voxels_of(shape, self.grid).T)] = True
        return cells

    def _contrast(self, matrix: Matrix, shape: Array) -> Array:
        core = self._cells(shape)
        shell = ndimage.maximum_filter(core, 5) & ~ndimage.maximum_filter(core, 3)
        scores = np.zeros(len(matrix))
        for segment, rows in matrix.spans():
            for cells, sign in ((core, 1.0), (shell, -1.0)):
                bits = np.unpackbits(segment["stained"][cells.ravel()], 1, rows.stop - rows.start, bitorder="little")
                scores[rows] += sign * bits.sum(axis=0) / max(1, len(bits))
        return scores


class Neuron(Method[MethodSettings]):
    name = "neuron"
    description = "signal"
    settings_type = MethodSettings
    supports = frozenset({"shape", "mirror", "avoid"})
    mapped = frozenset({"stained"})
    training_limit = 1

    def describe(self, scan: Scan) -> Arrays:
        return scan.signal.to_arrays()

    def fit(self, descriptions: Sequence[Arrays], lines: Sequence[str | None]) -> Arrays:
        return {}

    def load(self, fitted: Arrays) -> NeuronModel:
        assert self.space is not None
        return NeuronModel(self.space)
