"""The feature matrix and the all-pairs distance matrix as .npy files, written a block of rows at a time."""

import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from brainseek.arrays import Array
from brainseek.errors import InputError, TooLargeError
from brainseek.evaluation.progress import Progress, silent, tracked
from brainseek.methods.base import Matrix, Model, Query


def write_features(path: Path, model: Model, matrix: Matrix, present: Array, progress: Progress = silent) -> None:
    """A row for each row of the matrix that is `present`."""

    def blocks() -> Iterator[Array]:
        for segment, rows in tracked(list(matrix.spans()), progress):
            if (features := model.features(segment)) is None:
                raise InputError("This method has no dense features. Export its distances.", cause="no-features")
            yield features[present[rows]]

    _write_blocks(path, present, blocks())


def write_distances(path: Path, model: Model, matrix: Matrix, present: Array, progress: Progress = silent) -> None:
    """Row i holds how far each image's score falls short of image i's own, in a search for image i.

    That orders the images exactly as a search does, whatever the method. An image that it leaves out gets NaN.
    """

    def blocks() -> Iterator[Array]:
        for row in tracked(np.flatnonzero(present).tolist(), progress):
            ranking = model.rank(matrix, Query(present, len(matrix), [matrix[row]]))
            scores = np.full(len(matrix), np.nan, np.float32)
            scores[ranking.rows] = ranking.scores
            yield np.maximum(0, scores[row] - scores[None, present])

    _write_blocks(path, present, blocks())


def _write_blocks(path: Path, present: Array, blocks: Iterator[Array]) -> None:
    first = next(blocks)
    rows, columns = int(present.sum()), first.shape[1]
    if (size := 4 * rows * columns) > (free := shutil.disk_usage(path.parent).free) / 2:  # storing it makes a copy
        raise TooLargeError(
            f"A matrix of {rows:,} x {columns:,} needs twice {size / 1e9:.1f} GB of disk, and the model service has "
            f"{free / 1e9:.1f} GB free. Make room in its BRAINSEEK_HOME."
        )
    header = {"descr": "<f4", "fortran_order": False, "shape": (rows, columns)}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for block in chain([first], blocks):
            file.write(block.astype("<f4").tobytes())
