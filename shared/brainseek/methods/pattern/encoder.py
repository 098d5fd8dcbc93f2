"""From images in cells to a segment."""

from collections.abc import Iterable

import numpy as np

from brainseek.arrays import Array, Arrays, read_only
from brainseek.methods.pattern.cells import Cells, Stain
from brainseek.methods.pattern.features import as_bytes, as_row, project, row_cosines
from brainseek.methods.pattern.metrics import region_gains, sharp_metric, tolerant_metric
from brainseek.methods.pattern.rows import pack_cells
from brainseek.methods.pattern.sides import symmetry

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
        self._peers = read_only(fitted["peers"])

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
            "mask_of_row": np.where(is_partial, np.cumsum(is_partial) - 1, -1),
            "masks": np.array([row["masks"] for row in partial], np.uint8).reshape(-1, -(-self.cells.tile_count // 8)),
            "imaged": np.array([row["imaged"] for row in partial], np.float32).reshape(-1, len(self.cells.sizes)),
        }
        for name in "energies", "symmetry", "unit_rows", "commonness":
            segment[name] = np.stack([row[name] for row in rows])
        for name in "features", "whole_scales", "local_scales":
            segment[name] = np.stack([row[name] for row in rows], axis=-1)
        return {name: read_only(array) for name, array in segment.items()}

    def whole_features(self, features: Array, gains: Array) -> tuple[Array, Array]:
        """Features of unit length for a search of the whole brain, and each region's factor in them."""
        factors = gains / max(float(np.linalg.norm(features * gains[:, None])), 1e-9)
        return features * factors[:, None], factors

    def unit_row(self, stain: Stain) -> Array:
        values = self.cells.dense(stain.cells, stain.levels)
        return as_row(self.whole_features(self.project(values), self.gains(self.metrics[0].energies(values)))[0])

    def commonness(self, unit_row: Array) -> float:
        """How alike an image is to its nearest training images: a dense or ordinary pattern is like many."""
        if len(self._peers) < _FEWEST_PEERS:
            return np.nan
        alike = np.sort(row_cosines(unit_row, self._peers, np.arange(len(self._peers))))[::-1]
        alike = alike[int(alike[0] > 0.99) :]  # not itself
        return float(alike[:_NEIGHBOURS].mean())

    def _row(self, stain: Stain) -> dict[str, Array]:
        cells = self.cells
        values = cells.dense(stain.cells, stain.levels)
        probes = [metric.probe(values) for metric in self.metrics]
        energies = np.stack([cells.products(values, probe) for probe in probes])
        features, steps = as_bytes(self.project(values))
        whole_features, factors = self.whole_features(features * steps[:, None], self.gains(energies[0]))
        unit_row = as_row(whole_features)
        row = {
            "energies": energies,
            "symmetry": symmetry(cells, values, probes[0], energies[0]),
            "features": features,
            "unit_rows": unit_row,
            "whole_scales": steps * factors,
            "local_scales": steps / np.sqrt(energies[1] + self.faint),
            "commonness": np.array(self.commonness(unit_row), np.float32),
        }
        row["cells"], row["starts"] = pack_cells(cells, stain)
        if stain.imaged is not None:
            row["masks"] = np.packbits(stain.imaged)
            row["imaged"] = cells.sums(stain.imaged[cells.tiles]) / np.maximum(cells.sizes, 1)
            row["symmetry"][np.minimum(row["imaged"], row["imaged"][cells.partners]) < 0.9] = np.nan
        return row
