"""The method's entry point."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from brainseek.arrays import Arrays
from brainseek.imaging.scan import Scan
from brainseek.imaging.space import Space
from brainseek.methods.base import Method
from brainseek.methods.gift.colour import colour_features
from brainseek.methods.gift.features import BANDS, Vocabulary
from brainseek.methods.gift.gabor import gabor_strengths
from brainseek.methods.gift.model import GiftModel
from brainseek.methods.gift.picture import picture_of, require_flat
from brainseek.methods.gift.settings import PRESETS, GiftSettings

_FIXED_BOUNDS = np.arange(2, BANDS + 1, dtype=np.float32)


class Gift(Method[GiftSettings]):
    name = "gift"
    description = "gift"
    settings_type = GiftSettings
    needs_space = False
    describes_by_settings = True
    supports = frozenset({"examples"})
    mapped = frozenset({"codes", "postings"})
    training_limit = 4000

    def __init__(self, space: Space | None, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(space, settings)
        if space is not None:
            require_flat(space.grid)
        self._preset = PRESETS[self.settings.preset]

    def describe(self, scan: Scan) -> Arrays:
        picture = picture_of(scan, self.settings.window)
        colour_shares, block_colours = colour_features(picture, self._preset)
        strengths = gabor_strengths(picture.max(axis=0), self._preset)
        return {"colour_shares": colour_shares, "block_colours": block_colours, "strengths": strengths}

    def fit(self, descriptions: Sequence[Arrays], lines: Sequence[str | None]) -> Arrays:
        """The bands, and how frequent each block feature is. One that no image has counts as if one had it."""
        images = list(descriptions)
        strengths = np.hstack([image["strengths"] for image in images])
        if self.settings.bands == "deciles":
            bounds = np.quantile(strengths, np.arange(1, BANDS) / BANDS, axis=1).T.astype(np.float32, order="C")
        else:
            bounds = np.tile(_FIXED_BOUNDS, (len(strengths), 1))
        vocabulary = Vocabulary(self._preset.colours, bounds)
        shares = vocabulary.shares(np.stack([vocabulary.read(image)[0] for image in images]))
        return {"bounds": bounds, "frequencies": np.maximum(shares, 1 / len(images))}

    def load(self, fitted: Arrays) -> GiftModel:
        return GiftModel(Vocabulary(self._preset.colours, fitted["bounds"]), fitted["frequencies"])
