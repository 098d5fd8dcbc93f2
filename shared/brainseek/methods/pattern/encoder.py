"""From images in cells to a segment."""

from collections.abc import Iterable

import numpy as np

from brainseek.arrays import Array, Arrays
from brainseek.methods.pattern.cells import Cells, Stain
from brainseek.methods.pattern.features import project, quantise, scan
from brainseek.methods.pattern.metrics import region_gains, sharp_metric, symmetry, tolerant_metric
from brainseek.methods.pattern.rows import pack_cells

_FAINT_SHARE = 0.1  # of a region's typical energy: staining far below this is probably debris
_LONE_CELL = (150 * 3) ** 2  # about its level times its rarity, squared
_NEIGHBOURS = 4
_FEWEST_PEERS = 40


class Encoder:
    """What was learnt about the cells, which both encoding and comparing need."""

    def __init__(self, cells: Cells, fitted: Arrays) -> None:
        self.cells = cells
        self.axes = fitted["axes"].astype(np.float32)
        self.metrics = tolerant_metric(cells), sharp_metric(cells, fitted["rarity"])
        self.typical = fitted["typical_energies"]
        self.faint = np.maximum(_FAINT_SHARE * self.typical[1], _LONE_CELL)
        self.usual_commonness = float(fitted["usual_commonness"])
        self._peers = _frozen(fitted["peer_features"]), _frozen(fitted["peer_scales"])

    def project(self, values: Array) -> Array:
        return project(values, self.axes, self.cells.bounds)

    def gains(self, tolerant_energies: Array) -> Array:
        return region_gains(self.cells, tolerant_energies, self.typical[0])

    def encode(self, stains: Iterable[Stain]) -> Arrays:
        rows = [self._row(stain) for stain in stains]
        partial = [row for row in rows if "masks" in row]
        is_partial = np.array(["masks" in row for row in rows])
        offsets = np.cumsum([0, *(len(row["cells"]) for row in rows[:-1])])
        segment = {
            "cells": np.concatenate([row["cells"] for row in rows]),
            "starts": (np.stack([row["starts"] for row in rows]) + offsets[:, None]).astype(np.uint32),
            "energies": np.stack([row["energies"] for row in rows]),
            "symmetry": np.stack([row["symmetry"] for row in rows]),
            "mask_of_row": np.where(is_partial, np.cumsum(is_partial) - 1, -1),
            "masks": np.array([row["masks"] for row in partial], np.uint8).reshape(-1, -(-self.cells.tile_count // 8)),
            "imaged": np.array([row["imaged"] for row in partial], np.float32).reshape(-1, len(self.cells.sizes)),
        }
        for name in "features", "whole_scales", "local_scales", "commonness":
            segment[name] = np.stack([row[name] for row in rows], axis=-1)
        return {name: _frozen(array) for name, array in segment.items()}

    def whole_features(self, features: Array, gains: Array) -> tuple[Array, Array]:
        """Features of unit length for a search of the whole brain, and each region's factor in them."""
        factors = gains / max(float(np.linalg.norm(features * gains[:, None])), 1e-9)
        return features * factors[:, None], factors

    def commonness(self, whole_features: Array) -> float:
        """How alike an image is to its nearest training images: a dense or ordinary pattern is like many."""
        if self._peers[0].shape[-1] < _FEWEST_PEERS:
            return np.nan
        alike = np.sort(scan(whole_features, [self._peers]))[::-1]
        alike = alike[int(alike[0] > 0.99) :]  # not itself
        return float(alike[:_NEIGHBOURS].mean())

    def _row(self, stain: Stain) -> dict[str, Array]:
        cells = self.cells
        values = cells.dense(stain.cells, stain.levels)
        probes = [metric.probe(values) for metric in self.metrics]
        energies = np.stack([cells.sums(values * probe) for probe in probes])
        features, steps = quantise(self.project(values))
        whole_features, factors = self.whole_features(features * steps[:, None], self.gains(energies[0]))
        row = {
            "energies": energies,
            "symmetry": symmetry(cells, values, probes[0], energies[0]),
            "features": features.astype(np.int8),
            "whole_scales": steps * factors,
            "local_scales": steps / np.sqrt(energies[1] + self.faint),
            "commonness": np.array(self.commonness(whole_features), np.float32),
        }
        row["cells"], row["starts"] = pack_cells(cells, stain)
        if stain.imaged is not None:
            row["masks"] = np.packbits(stain.imaged)
            row["imaged"] = cells.sums(stain.imaged[cells.tiles]) / np.maximum(cells.sizes, 1)
            row["symmetry"][np.minimum(row["imaged"], row["imaged"][cells.partners]) < 0.9] = np.nan
        return row


def dense_features(segment: Arrays) -> Array:
    """(rows, regions, components), of unit length in each row."""
    return np.multiply(segment["features"].transpose(2, 0, 1), segment["whole_scales"].T[..., None], order="C")


def _frozen(array: Array) -> Array:
    """Read-only, as stored segments are, so that each kernel is compiled once."""
    view = array.view()
    view.flags.writeable = False
    return view
