"""From a description to GIFT's four groups of features, and their numbers in the inverted file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brainseek.arrays import Array, Arrays
from brainseek.methods.gift.colour import COLOUR_BLOCKS
from brainseek.methods.gift.picture import BLOCK, SIDE

BANDS = 10
TEXTURE_BLOCKS = (SIDE // BLOCK) ** 2


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """An image has one code in each slot: a colour for each colour block, then a band for each filter and block.

    A block feature is a slot with a code. The lowest band means no texture, and is no feature.
    """

    colours: int
    bounds: Array  # (filters, BANDS - 1): the strength up to which each band but the last reaches

    @cached_property
    def slot_starts(self) -> Array:
        """The number of each slot's first feature, and then the number of features."""
        widths = np.repeat([self.colours, BANDS], [COLOUR_BLOCKS, len(self.bounds) * TEXTURE_BLOCKS])
        return np.concatenate([[0], np.cumsum(widths)])

    @cached_property
    def is_feature(self) -> Array:
        known = np.ones(self.slot_starts[-1], bool)
        known[self.slot_starts[COLOUR_BLOCKS:-1]] = False
        return known

    @property
    def block_groups(self) -> tuple[slice, slice]:
        """The colour features and the texture features among the block features."""
        return slice(COLOUR_BLOCKS * self.colours), slice(COLOUR_BLOCKS * self.colours, None)

    @property
    def histogram_groups(self) -> tuple[slice, slice]:
        return slice(self.colours), slice(self.colours, None)

    def read(self, description: Arrays) -> tuple[Array, Array]:
        """An image's uint8 code in each slot, and its two histograms end to end."""
        bands = (description["strengths"][:, None] > self.bounds[:, :, None]).sum(axis=1, dtype=np.uint8)
        shares = (bands[:, None] == np.arange(1, BANDS)[:, None]).mean(axis=2, dtype=np.float32)
        return np.append(description["block_colours"], bands), np.append(description["colour_shares"], shares)

    def shares(self, codes: Array) -> Array:
        """For each block feature, the share of these (images, slots) that have it."""
        numbers = (codes + self.slot_starts[:-1]).ravel()
        return np.bincount(numbers, minlength=self.slot_starts[-1]) * self.is_feature / len(codes)
