"""What the method learns about the cells from a collection's images."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from brainseek.arrays import Array
from brainseek.methods.pattern.cells import Cells, Stain
from brainseek.methods.pattern.encoder import Encoder
from brainseek.methods.pattern.metrics import sharp_metric, tolerant_metric
from brainseek.methods.pca import sparse_components

_RAREST = 0.006  # a share of the images; a cell that is stained more rarely weighs no more
_PRIOR_IMAGES = 20  # unstained ones, so that what a few images share does not pass for common
_SAMPLE = 100  # images, for a mean or a median
_PEERS = 600


def learn(cells: Cells, stains: Sequence[Stain], components: int) -> dict[str, Array]:
    """Everything that an `Encoder` needs, and what pictures of the model show."""
    axes = np.zeros((cells.count, components), np.float16)
    variance_shares = np.zeros((len(cells.sizes), components), np.float32)
    means, stained = np.zeros((2, cells.count), np.float32)
    for region, own, samples in region_samples(cells, stains):
        means[own] = samples.mean(axis=0)
        stained[own] = np.bincount(samples.indices, minlength=samples.shape[1])
        own_axes, shares = sparse_components(evened(samples), components)
        axes[own, : len(shares)], variance_shares[region, : len(shares)] = own_axes.T, shares

    rarity = _rarity(cells, stains, stained)
    metrics = tolerant_metric(cells), sharp_metric(cells, rarity)
    sample = (cells.dense(stain.cells, stain.levels) for stain in stains[:_SAMPLE])
    fitted = {
        "axes": axes,
        "variance_shares": variance_shares,
        "means": means,
        "rarity": rarity,
        "typical_energies": np.mean([[metric.energies(values) for metric in metrics] for values in sample], axis=0),
    }
    return with_peers(cells, stains, fitted)


def region_samples(cells: Cells, stains: Sequence[Stain]) -> Iterator[tuple[int, slice, sparse.csr_array]]:
    """Each region that has cells, those cells, and the images in them as rows."""
    bounds = cells.bounds.astype(np.int32)  # as the cells are, which NumPy would otherwise convert
    cuts = np.array([np.searchsorted(stain.cells, bounds) for stain in stains])
    for region, (first, end) in enumerate(pairwise(cells.bounds)):
        parts = list(zip(stains, map(slice, *cuts[:, region : region + 2].T.tolist()), strict=True))
        levels = np.concatenate([stain.levels[own] for stain, own in parts], dtype=np.float32)
        columns = np.concatenate([stain.cells[own] for stain, own in parts], dtype=np.int32) - np.int32(first)
        starts = np.append(0, np.cumsum(cuts[:, region + 1] - cuts[:, region])).astype(np.int32)
        if end > first:
            yield region, slice(first, end), sparse.csr_array((levels, columns, starts), (len(stains), end - first))


def evened(samples: sparse.csr_array) -> sparse.csr_array:
    """With the densest images scaled down, so that they do not take all of the axes."""
    energies = samples.power(2).sum(axis=1)
    factors = np.repeat((energies + 0.1 * energies.mean() + 1) ** -0.25, np.diff(samples.indptr))
    return sparse.csr_array((samples.data * factors, samples.indices, samples.indptr), samples.shape)


def with_peers(cells: Cells, stains: Sequence[Stain], fitted: dict[str, Array]) -> dict[str, Array]:
    """Adds the features of the images that another one's commonness is measured against."""
    fitted = fitted | {"peers": np.zeros((0, 0), np.int16), "usual_commonness": np.array(np.nan)}
    fitted["peers"] = np.stack(list(map(Encoder(cells, fitted).unit_row, stains[:_PEERS])))
    commonness = list(map(Encoder(cells, fitted).commonness, fitted["peers"][:_SAMPLE]))
    return fitted | {"usual_commonness": np.array(np.median(commonness))}


def _rarity(cells: Cells, stains: Sequence[Stain], stained: Array) -> Array:
    """Each cell's weight: the logarithm of how seldom it and its mirror image are stained, where they were imaged."""
    imaged = np.zeros(cells.tile_count, np.float32)
    for stain in stains:
        imaged += 1 if stain.imaged is None else stain.imaged
    shares = stained / (imaged[cells.tiles] + _PRIOR_IMAGES)
    return -np.log((shares + cells.mirrored(shares)) / 2 * (1 - _RAREST) + _RAREST)
