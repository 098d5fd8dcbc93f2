"""The neuron search as a method."""

from collections.abc import Sequence

from brainseek.arrays import Array, Arrays
from brainseek.errors import InputError
from brainseek.imaging.scan import Scan
from brainseek.imaging.space import Space
from brainseek.methods.base import Matrix, Method, MethodSettings, Model, Query, Ranking, best_rows
from brainseek.methods.neuron.bitmaps import BitmapWriter, whole_images
from brainseek.methods.neuron.cells import cells_of
from brainseek.methods.neuron.scoring import Scores, score_shape, stained_share
from brainseek.methods.neuron.stencil import stencil_of

CONVINCING_SCORE = 0.3  # where no image has the neuron, the best seldom scores more


class NeuronModel(Model):
    def __init__(self, space: Space) -> None:
        self.cells = cells_of(space)

    def encode(self, descriptions: Sequence[Arrays]) -> Arrays:
        cells = self.cells
        stained, unimaged = (BitmapWriter(size, len(descriptions)) for size in (len(cells), len(cells.kept_blocks)))
        for image, signal in enumerate(descriptions):
            stained.mark(image, cells.stained(signal))
            unimaged.mark(image, cells.unimaged(signal))
        return {"stained": stained.finish(), "unimaged": unimaged.finish()}

    def rank(self, matrix: Matrix, query: Query) -> Ranking:
        if query.shape is None:
            raise InputError("The neuron search needs a shape: an SWC file, a mask or a colour-depth MIP.")
        match, coverage = self.score(matrix, query.shape)
        if query.avoid is not None:
            match = match * (1 - stained_share(matrix, stencil_of(query.avoid, self.cells).sample(), self.cells)) ** 2
        best = match.max(axis=0) if query.mirror else match[0]
        rows = best_rows(best, query.allowed, query.limit)
        mirrored = best[rows] > match[0, rows]
        doubtful = len(rows) and best[rows[0]] < CONVINCING_SCORE
        return Ranking(
            rows,
            best[rows],
            mirrored if query.mirror else None,
            coverage[mirrored.astype(int), rows],
            unrelated_score=CONVINCING_SCORE,
            notes=("No image is a convincing match for this shape.",) if doubtful else (),
        )

    def score(self, matrix: Matrix, shape: Array) -> Scores:
        return score_shape(matrix, stencil_of(shape, self.cells).sample(), self.cells)

    def images(self, matrix: Matrix, rows: Array) -> tuple[Array, Array]:
        """Two (rows, cells) bool arrays: what these images stain, and where they were not imaged."""
        return whole_images(matrix, "stained", rows), whole_images(matrix, "unimaged", rows).take(self.cells.blocks, 1)


class Neuron(Method[MethodSettings]):
    name = "neuron"
    description = "signal"
    settings_type = MethodSettings
    supports = frozenset({"shape", "mirror", "avoid"})
    mapped = frozenset({"stained", "unimaged"})
    training_limit = 1

    def describe(self, scan: Scan) -> Arrays:
        return scan.signal.to_arrays()

    def fit(self, descriptions: Sequence[Arrays], lines: Sequence[str | None]) -> Arrays:
        return {}

    def load(self, fitted: Arrays) -> NeuronModel:
        assert self.space is not None
        return NeuronModel(self.space)
