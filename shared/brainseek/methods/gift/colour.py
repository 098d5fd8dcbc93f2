"""Colour features: the histogram over an HSV palette, and the commonest colour of each block."""

import numpy as np

from brainseek.arrays import Array
from brainseek.methods.gift.picture import BLOCK, SIDE
from brainseek.methods.gift.settings import Preset

_BLOCK_SIZES = (16, 32, 64, 128)
COLOUR_BLOCKS = sum((SIDE // size) ** 2 for size in _BLOCK_SIZES)


def colour_features(picture: Array, preset: Preset) -> tuple[Array, Array]:
    """Each colour's share of the pixels, and the colour of each block, small blocks first. Of equals, the first."""
    y, x = np.ogrid[:SIDE, :SIDE]
    across = SIDE // BLOCK
    cells = (y // BLOCK * across + x // BLOCK) * preset.colours + quantised(picture, preset)
    counts = np.bincount(cells.ravel(), minlength=across**2 * preset.colours).reshape(across, across, -1)
    commonest = []
    for _ in _BLOCK_SIZES:
        commonest.append(counts.argmax(axis=-1).ravel())
        counts = counts[::2, ::2] + counts[::2, 1::2] + counts[1::2, ::2] + counts[1::2, 1::2]
    return (counts.ravel() / SIDE**2).astype(np.float32), np.concatenate(commonest).astype(np.uint8)


def quantised(picture: Array, preset: Preset) -> Array:
    """Each pixel's place in the palette: the greys, then the colours by hue, saturation and value.

    Saturation is cut into one level more than the palette has, and the lowest is grey.
    """
    value = picture.max(axis=0)
    grey = _level(value, preset.greys)
    if len(picture) == 1:
        return grey
    red, green, blue = picture
    tiny = np.finfo(np.float32).tiny
    chroma = value - picture.min(axis=0)
    saturation = _level(chroma / np.maximum(value, tiny), preset.saturations + 1)
    sixths = np.select(
        [value == red, value == green], [green - blue, blue - red + 2 * chroma], red - green + 4 * chroma
    ) / np.maximum(chroma, tiny)
    # Pure red, yellow, green and so on lie in the middle of a hue, where noise cannot split them.
    hue = np.floor(sixths / 6 * preset.hues + 0.5).astype(np.intp) % preset.hues
    colour = (hue * preset.saturations + saturation - 1) * preset.values + _level(value, preset.values)
    return np.where(saturation > 0, preset.greys + colour, grey)


def _level(shares: Array, count: int) -> Array:
    return np.minimum(shares * count, count - 1).astype(np.intp)
