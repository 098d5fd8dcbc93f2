"""From raw voxels to the cleaned signal. Every level is measured in the image, so gain and offset drop out."""

import numpy as np
from scipy import ndimage

from brainseek.arrays import Array
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.blocks import block_means, enlarge, over_neighbours
from brainseek.imaging.padding import imaged_area
from brainseek.imaging.signal import PITCH_UM, Signal
from brainseek.imaging.space import Space

_NOISE_SIGMAS = 3.5
_FENCE_SPREADS = 7.0  # how far haze may rise above its usual level, in units of its own spread
_LEAST_SURPRISE = 36.0
_CHANCE_GROWTH = (0.015, 0.5)  # bounds on the odds that noise adds a voxel to a patch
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
    noise = enlarge(_noise(means, space), 2, background.shape)
    bright = means > enlarge(background + _NOISE_SIGMAS * noise, 2, grid.shape)
    stained = np.flatnonzero(bright)
    blocks = tuple(axis // 2 for axis in np.unravel_index(stained, grid.shape))
    brightness = means.take(stained) - background[blocks]
    sigmas = brightness / np.maximum(noise[blocks], brightness / 100)
    kept = _beyond_chance(bright, stained, sigmas, anatomy(space).neuropil & imaged)
    return Signal(grid, _values(stained[kept], brightness[kept], grid.shape), imaged)


def _beyond_chance(bright: Array, stained: Array, sigmas: Array, tissue: Array) -> Array:
    """Which bright voxels lie in a patch too large or too bright for noise. A faint neurite is long, and so is kept.

    Each voxel adds from 1 to 4 to its patch's evidence. Lone voxels in the tissue show how readily noise makes patches.
    """
    patches = ndimage.label(bright, np.ones((3, 3, 3)))[0].take(stained)
    lone = (np.bincount(patches)[patches] == 1) & tissue.take(stained)
    growth = np.clip(26 * np.count_nonzero(lone) / max(int(np.count_nonzero(tissue)), 1), *_CHANCE_GROWTH)
    evidence = np.bincount(patches, np.minimum(sigmas - _NOISE_SIGMAS, 3) + 1)
    return evidence[patches] >= _LEAST_SURPRISE / -np.log(growth)


def _background(means: Array, space: Space) -> Array:
    """Offset and haze, on blocks of 2 voxels."""
    level = _opened(block_means(means, (2, 2, 2)))
    _, fence = _usual_and_fence(level, anatomy(space, 2).neuropil)
    # An opening lies below the noise, and below the upper end of a slope: the dilation makes up for both.
    return np.minimum(over_neighbours(np.fmax, level), fence)


def _noise(means: Array, space: Space) -> Array:
    """The standard deviation of a voxel, on blocks of 4. It is local, since shot noise grows with the haze."""
    steps = np.full_like(means, np.nan)
    np.subtract(means[..., 2:], means[..., :-2], out=steps[..., 1:-1])  # neighbours share noise, after resampling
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
