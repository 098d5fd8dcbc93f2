"""Each image's staining in some neuropils as a vector, for comparing images by their cosine."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from brainseek.arrays import Array
from brainseek.methods.base import Matrix
from brainseek.methods.neuron import NeuronModel

_DIMENSIONS = 2048
_CHUNK = 256


def staining_profiles(
    model: NeuronModel, matrix: Matrix, rows: Array, regions: tuple[int, ...], progress: Callable[[float], None]
) -> tuple[Array, Array]:
    """A vector per row, and the share of the regions that each image covers. No regions stand for the whole brain.

    A vector holds the root of the stained cells in each block of 10 um. Where there are more blocks than dimensions,
    they are folded together with random signs, which keeps cosines to within about 0.02.
    """
    cells = model.cells
    chosen = np.flatnonzero(np.isin(cells.regions, regions)) if regions else np.arange(len(cells))
    blocks, block_of_cell = np.unique(cells.blocks[chosen], return_inverse=True)
    pool = csr_array((np.ones(len(chosen), np.float32), (chosen, block_of_cell)), (len(cells), len(blocks)))
    rng = np.random.default_rng(0)
    places = np.arange(len(blocks)), rng.permutation(len(blocks)) % _DIMENSIONS
    fold = csr_array((rng.choice(np.array([-1, 1], np.float32), len(blocks)), places), (len(blocks), _DIMENSIONS))

    profiles, coverage = np.empty((len(rows), _DIMENSIONS), np.float32), np.empty(len(rows))
    for start in range(0, len(rows), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        stained, unimaged = model.images(matrix, rows[chunk])
        marks = np.divmod(np.flatnonzero(stained), len(cells))
        counts = csr_array((np.ones(len(marks[0]), np.float32), marks), stained.shape) @ pool
        profiles[chunk] = (counts.sqrt() @ fold).toarray()
        coverage[chunk] = 1 - np.count_nonzero(unimaged.take(chosen, 1), axis=1) / max(1, len(chosen))
        progress(start / len(rows))
    return profiles[:, : len(blocks)], coverage
