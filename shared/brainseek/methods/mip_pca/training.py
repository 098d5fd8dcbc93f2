"""What the method learns from a collection. It is the same for all settings, which only choose from it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from brainseek.arrays import Array, Arrays
from brainseek.methods.mip_pca.description import Layout, region_slices
from brainseek.methods.mip_pca.settings import MipPcaSettings
from brainseek.methods.pca import Components, principal_components

WHITE = 255.0
_MOST_COMPONENTS = 128
_STRIPS = 24
_ENOUGH_IMAGES = 10  # for a PCA
_SCREE_LENGTH = 20
_STAINING_LEVEL = 120 / WHITE  # of a typical image's brightest value
_OVERSTAINED = 20  # times a typical image's staining
_VISIBLE = 0.25  # of a typical image's contrast


def grey_values(description: Arrays, whites: Mapping[str, float]) -> Array:
    """From 0 to 255. An image of a type that the collection lacked in training is scaled by its own peak."""
    white = whites.get(str(description["depth"]), float(description["peak"])) or 1.0
    return (np.minimum(description["values"].astype(np.float64) / white, 1) * WHITE).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Training:
    layout: Layout
    whites: Mapping[str, float]  # for each type of volume, the value that becomes 255
    background: float  # of a typical image
    contrast: float  # its brightest value, less its background
    regions: Sequence[Components]

    @classmethod
    def learn(cls, layout: Layout, descriptions: Sequence[Arrays], lines: Sequence[str | None]) -> Self:
        descriptions = list(descriptions)
        whites = _learn_whites(descriptions)
        greys = np.stack([grey_values(description, whites) for description in descriptions])
        greys = greys[choose_images(greys, lines)]
        backgrounds = np.median(greys, axis=1)
        contrast = np.median(greys.max(axis=1) - backgrounds)
        regions = [_components(greys[:, region]) for region in region_slices(layout.bounds)]
        return cls(layout, whites, float(np.median(backgrounds)), float(contrast), regions)

    def fitted(self, settings: MipPcaSettings) -> Arrays:
        """The model for these settings."""
        sizes = self.layout.projector.region_sizes
        weights = sizes if settings.size_weights else sizes > 0
        kept = [_keep(components, settings) for components in self.regions]
        return {
            "depths": np.array(list(self.whites)),
            "whites": np.array(list(self.whites.values())),
            "value_bounds": self.layout.bounds,
            "mean": np.concatenate([components.mean for components in self.regions]),
            "unstained": np.float32(self.background) * self.layout.coverage,
            "visible": np.array(_VISIBLE * self.contrast),
            "weights": (weights / weights.sum()).astype(np.float32),
            "feature_bounds": np.cumsum([0, *(len(components.axes) for components in kept)]),
            "axes": np.concatenate([components.axes.ravel() for components in kept]),
            "scales": np.concatenate([_scales(components, settings) for components in kept]),
            "variance_shares": np.stack([_scree(components) for components in self.regions]),
        }


def choose_images(greys: Array, lines: Sequence[str | None]) -> Array:
    """One image of each line, neither empty nor overstained. A small collection makes up the number with others."""
    level = _STAINING_LEVEL * np.median(greys.max(axis=1))
    staining = greys.sum(axis=1, where=greys > level)
    suitable = (staining > 0) & (staining <= _OVERSTAINED * np.median(staining))
    candidates = np.flatnonzero(suitable) if suitable.any() else np.arange(len(greys))
    first_of_line = {lines[image] or image: image for image in reversed(candidates)}
    chosen = np.sort(list(first_of_line.values()))
    others = np.setdiff1d(candidates, chosen)
    return np.append(chosen, others[: max(0, _ENOUGH_IMAGES - len(chosen))])


def _learn_whites(descriptions: Sequence[Arrays]) -> dict[str, float]:
    """Not the very highest peak: one hot pixel would make a 12-bit collection sixteen times too dark."""
    peaks = defaultdict(list)
    for description in descriptions:
        if description["peak"] > 0:
            peaks[str(description["depth"])].append(float(description["peak"]))
    return {depth: float(np.quantile(own, 0.9, method="higher")) for depth, own in peaks.items()} | {"uint8": WHITE}


def _components(samples: Array) -> Components:
    """The region's PCA. Where the samples span too little to tell new images apart, even strips of it stand in."""
    if len(samples) >= _ENOUGH_IMAGES and np.ptp(samples, axis=0).any():
        return principal_components(samples, variance=1.0, most=_MOST_COMPONENTS)
    size = samples.shape[1]
    count = min(_STRIPS, size)
    strips = np.arange(count)[:, None] == np.arange(size) * count // max(size, 1)
    axes = (strips / np.sqrt(strips.sum(axis=1, keepdims=True))).astype(np.float32)
    return Components(samples.mean(axis=0), axes, np.zeros(count, np.float32), 0.0)


def _keep(components: Components, settings: MipPcaSettings) -> Components:
    if components.total_variance == 0:  # strips, of which none matters more than another
        return components
    first = 0 if settings.first_eigenvector else 1
    count = int(np.searchsorted(np.cumsum(components.variances), settings.variance * components.total_variance)) + 1
    kept = slice(first, max(count, first + 1))
    return components._replace(axes=components.axes[kept], variances=components.variances[kept])


def _scales(components: Components, settings: MipPcaSettings) -> Array:
    """What each coordinate is divided by: its standard deviation, or the range that it could possibly have."""
    if settings.distance == "mahalanobis" and components.total_variance > 0:
        return np.sqrt(components.variances)
    return np.float32(WHITE) * np.abs(components.axes).sum(axis=1)


def _scree(components: Components) -> Array:
    """The first eigenvectors' shares of the variance, whether they are kept or not, filled up with zeros."""
    shares = components.variances[:_SCREE_LENGTH] / (components.total_variance or 1)
    return np.pad(shares, (0, _SCREE_LENGTH - len(shares)))
