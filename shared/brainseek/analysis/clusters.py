"""Clusters of lines, and a map of them.

The distance between two lines is the mean cosine distance between their images. That equals one less the dot product
of the lines' mean unit vectors, and likewise for clusters, so average linkage needs no table of distances.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.sparse import csr_array
from sklearn.manifold import TSNE
from sklearn.utils.extmath import randomized_svd

from brainseek.arrays import Array
from brainseek.errors import InputError

_MAX_DIMENSIONS = 256
_EXACT_LINES = 2000  # up to so many, features keep all their dimensions and every line is placed by t-SNE
_FEW_LINES = 16  # too few for t-SNE
_CHUNK = 1024


@dataclass(frozen=True)
class Clusters:
    """Every array but `tree` has an entry per line."""

    lines: Array  # the distinct values of the `lines` given, sorted
    labels: Array  # 0 is the largest cluster
    distances: Array  # the mean distance to the other lines of the cluster; 0 for a line alone
    positions: Array  # (lines, 2), from 0 to 1; like lines lie close together
    tree: Array  # the merges, as a linkage matrix of scipy.cluster.hierarchy


def cluster_lines(
    features: Array, lines: Array, *, count: int | None = None, progress: Callable[[float], None] = lambda done: None
) -> Clusters:
    """Cluster the lines of (images, n) feature vectors. Without `count`, the best separated clustering is chosen."""
    names, line_of_image = np.unique(lines, return_inverse=True)
    if len(names) < max(2, count or 0):
        raise InputError(f"This clustering needs at least {max(2, count or 0)} lines, and there are {len(names)}.")
    features = np.asarray(features, np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", features, features))
    centres = _means(features, line_of_image, scales=1 / np.where(lengths > 0, lengths, 1))
    # Unstained images have no direction. One of their own makes them like each other, and unlike the rest.
    centres = np.column_stack([centres, _means(lengths == 0, line_of_image)])
    if len(centres) > _EXACT_LINES and centres.shape[1] > _MAX_DIMENSIONS:
        centres = centres @ randomized_svd(centres, _MAX_DIMENSIONS, n_iter=2, random_state=0)[2].T
    tree = _average_linkage(centres, lambda done: progress(0.6 * done))
    counts = [count] if count else np.unique(np.geomspace(2, max(2, min(len(names) // 2, 1000)), 24).astype(int))
    # Setting a few odd lines apart from all the rest separates well, and tells nothing.
    labels = max((_cut(tree, k) for k in counts), key=lambda cut: (np.mean(cut == 0) < 0.9, _silhouette(centres, cut)))
    progress(0.7)
    return Clusters(names, labels, _distances(centres, labels)[0], _map(centres), tree)


def _means(vectors: Array, groups: Array, scales: Array | float = 1.0) -> Array:
    weights = (scales / np.bincount(groups)[groups]).astype(np.float32)
    return csr_array((weights, (groups, np.arange(len(groups))))) @ vectors


def _average_linkage(centres: Array, progress: Callable[[float], None]) -> Array:
    """Follow a chain of nearest neighbours until two clusters are each other's, merge those, and carry on."""
    total = left = len(centres)
    centres, sizes, nodes = centres.copy(), np.ones(total, np.float32), np.arange(total)
    chain: list[int] = []
    merges = []
    while left > 1:
        chain = chain or [0]
        likeness = centres[:left] @ centres[chain[-1]]
        likeness[[*chain[:-2], chain[-1]]] = -np.inf  # or rounding could lead the chain in a circle
        nearest = int(likeness.argmax())
        if len(chain) == 1 or likeness[nearest] > likeness[chain[-2]]:
            chain.append(nearest)
            continue
        a, b = pair = sorted([chain.pop(), chain.pop()])
        merges.append((nodes[a], nodes[b], 1 - centres[a] @ centres[b], sizes[pair].sum()))
        centres[a] = sizes[pair] @ centres[pair] / sizes[pair].sum()
        sizes[a], nodes[a] = sizes[pair].sum(), 2 * total - left
        left -= 1
        centres[b], sizes[b], nodes[b] = centres[left], sizes[left], nodes[left]
        chain = [b if link == left else link for link in chain]
        if left % _CHUNK == 0:
            progress(1 - (left / total) ** 2)
    return _by_height(np.array(merges, np.float64))


def _by_height(merges: Array) -> Array:
    total = len(merges) + 1
    heights = np.zeros(2 * total - 1)
    for node, (a, b, height, _) in enumerate(merges, total):  # rounding must not put a merge below its parts
        heights[node] = max(height, heights[int(a)], heights[int(b)])
    order = np.argsort(heights, kind="stable")
    tree = np.column_stack([np.argsort(order)[merges[:, :2].astype(np.intp)], heights[total:], merges[:, 3]])
    return tree[order[total:] - total]


def _cut(tree: Array, count: int) -> Array:
    steps = np.arange(len(tree), dtype=np.float64)  # unlike heights, steps never tie
    labels = hierarchy.fcluster(tree, len(tree) - count, "monocrit", monocrit=steps) - 1
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _distances(centres: Array, labels: Array) -> tuple[Array, Array]:
    """Each line's mean distance to the rest of its cluster, and to the nearest other cluster."""
    likeness = centres @ _means(centres, labels).T
    own, sizes = (np.arange(len(labels)), labels), np.bincount(labels)[labels]
    to_others = (sizes * likeness[own] - np.einsum("ij,ij->i", centres, centres)) / np.maximum(1, sizes - 1)
    likeness[own] = -1
    return np.where(sizes > 1, 1 - to_others, 0).clip(min=0), 1 - likeness.max(axis=1)


def _silhouette(centres: Array, labels: Array) -> float:
    inside, outside = _distances(centres, labels)
    widths = (outside - inside) / np.maximum(inside, outside).clip(min=1e-6)
    return float(np.mean(widths * (np.bincount(labels)[labels] > 1)))


def _map(centres: Array) -> Array:
    """t-SNE of up to _EXACT_LINES landmarks. Every other line goes among the landmarks nearest to it."""
    chosen = np.linspace(0, len(centres) - 1, min(len(centres), _EXACT_LINES)).astype(np.intp)
    landmarks = centres[chosen]
    axes, spreads, _ = randomized_svd(landmarks - landmarks.mean(axis=0), 2, random_state=0)
    placed = np.pad(axes * spreads, [(0, 0), (0, 2 - len(spreads))])
    if len(centres) >= _FEW_LINES and placed.std() > 1e-6:
        distances = (1 - landmarks @ landmarks.T).clip(min=0)
        np.fill_diagonal(distances, 0)
        start, perplexity = 1e-4 * placed / placed.std(), min(30, len(chosen) / 4)
        tsne = TSNE(metric="precomputed", init=start, perplexity=perplexity, max_iter=500, angle=0.7, random_state=0)
        placed = tsne.fit_transform(np.sqrt(distances))
    positions = np.zeros((len(centres), 2))
    positions[chosen] = placed
    others = np.delete(np.arange(len(centres)), chosen)
    for start in range(0, len(others), _CHUNK):
        rows = others[start : start + _CHUNK]
        neighbours = placed[np.argpartition(centres[rows] @ landmarks.T, -3, axis=1)[:, -3:]]
        positions[rows] = (neighbours.mean(axis=1) + 9 * np.median(neighbours, axis=1)) / 10
    positions -= (positions.min(axis=0) + positions.max(axis=0)) / 2
    return (0.5 + positions / max(np.ptp(positions, axis=0).max(), 1e-6)).clip(0, 1)
