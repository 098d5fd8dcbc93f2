"""From raw voxels to the cleaned signal. Every level is measured in the image, so gain and offset drop out."""

import numpy as np

from brainseek.arrays import Array
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.blocks import block_means, enlarge, over_neighbours
from brainseek.imaging.padding import imaged_area
from brainseek.imaging.signal import PITCH_UM, Signal
from brainseek.imaging.space import Space

_NOISE_SIGMAS = 3.0
_FENCE_SPREADS = 7.0  # how far haze may rise above its usual level, in units of its own spread
_SMALLEST_SPECK = 3  # voxels
_FULL_SCALE_QUANTILE = 0.995
_FAINTEST = 0.004  # of full scale: the floor of an image without noise


def clean(voxels: Array, space: Space, *, projected: bool = False) -> Signal:
    """The staining of a (z, y, x) volume on the space's grid. A `projected` one has no background or padding."""
    grid = space.grid.binned(PITCH_UM)
    means = block_means(voxels, space.grid.bin_factors(PITCH_UM))
    if projected:
        stained = np.flatnonzero(means > 0)
        return Signal(grid, _values(stained, means.take(stained), grid.shape), np.ones(grid.shape, bool))

    imaged = imaged_area(means, space)
    means[~imaged] = np.nan
    background = _background(means, space)
    threshold = background + _NOISE_SIGMAS * enlarge(_noise(means, space), 2, background.shape)
    bright = means > enlarge(threshold, 2, grid.shape)
    stained = np.flatnonzero(bright & (over_neighbours(np.add, bright.view(np.uint8)) >= _SMALLEST_SPECK))
    z, y, x = np.unravel_index(stained, grid.shape)
    return Signal(grid, _values(stained, means.take(stained) - background[z // 2, y // 2, x // 2], grid.shape), imaged)


def _background(means: Array, space: Space) -> Array:
    """Offset and haze, on blocks of 2 voxels."""
    level = _opened(block_means(means, (2, 2, 2)))
    _, fence = _usual_and_fence(level, anatomy(space, 2).neuropil)
    # An opening lies below the noise, and below the upper end of a slope: the dilation makes up for both.
    return np.minimum(over_neighbours(np.fmax, level), fence)


def _noise(means: Array, space: Space) -> Array:
    """The standard deviation of a voxel, on blocks of 4. It is local, since shot noise grows with the haze."""
    steps = np.diff(means, axis=2, append=np.float32(np.nan))
    sigma = np.sqrt(_opened(block_means(np.square(steps, out=steps), (4, 4, 4))) / 2)
    usual, fence = _usual_and_fence(sigma, anatomy(space, 4).neuropil)
    # In the dark, single photons stand far above the standard deviation.
    return np.minimum(np.fmax(sigma, usual), fence)


def _opened(blocks: Array) -> Array:
    """Without the peaks that are narrower than three blocks."""
    return over_neighbours(np.fmax, over_neighbours(np.fmin, blocks))


def _usual_and_fence(level: Array, neuropil: Array) -> tuple[float, float]:
    """A level's usual value in unstained neuropil, and the value above which only broad staining explains it.

    Both come from the lower quantiles, which hold until more than half of the brain is stained.
    """
    known = np.isfinite(level)
    sample = level[known & neuropil]
    low, usual = np.quantile(sample, (0.1, 0.4)).tolist() if sample.size else (0.0, 0.0)
    return usual, usual + _FENCE_SPREADS * (usual - low)


def _values(stained: Array, brightness: Array, shape: tuple[int, ...]) -> Array:
    values = np.zeros(shape, np.uint8)
    if stained.size:
        share = np.minimum(1, brightness / np.quantile(brightness, _FULL_SCALE_QUANTILE))
        values.put(stained, np.where(share < _FAINTEST, 0, np.rint(255 * np.sqrt(share))))
    return values
