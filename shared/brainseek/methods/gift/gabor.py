"""Texture features: the strength of each block's response to a bank of real Gabor filters."""

import math
from functools import cache

import numpy as np
from scipy import fft

from brainseek.arrays import Array
from brainseek.methods.gift.picture import BLOCK, SIDE
from brainseek.methods.gift.settings import Preset

_FINEST_CYCLES_PER_PIXEL = 0.375
_REACH_IN_SIGMAS = 3
_ROUNDING_NOISE = 1e-3  # grey values; a transform leaves less than this in a black area


def gabor_strengths(value: Array, preset: Preset) -> Array:
    """float32 (filters, blocks): the RMS response in grey values of 0 to 255, fine scales first.

    Beyond its edge the picture is mirrored.
    """
    across = SIDE // BLOCK
    energies = []
    for scale in range(preset.scales):
        reach, size, filters = _bank(scale, preset.directions)
        spectrum = fft.rfft2(np.pad(value * 255, (reach, size - SIDE - reach), mode="symmetric"))
        inside = slice(2 * reach, 2 * reach + SIDE)
        for one in filters:
            response = fft.irfft2(spectrum * one, (size, size))[inside, inside].reshape(across, BLOCK, across, BLOCK)
            energies.append(np.einsum("yixj,yixj->yx", response, response).ravel())
    strengths = np.sqrt(energies) / BLOCK
    return np.where(strengths > _ROUNDING_NOISE, strengths, 0)


@cache
def _bank(scale: int, directions: int) -> tuple[int, int, Array]:
    """A scale's reach in pixels, the side of its transforms, and the spectrum of the filter in each direction."""
    frequency = _FINEST_CYCLES_PER_PIXEL / 2**scale
    sigma = 3 * math.sqrt(2 * math.log(2)) / (2 * math.pi * frequency)  # a bandwidth of one octave
    reach = math.ceil(_REACH_IN_SIGMAS * sigma)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    angles = np.pi * np.arange(directions)[:, None, None] / directions
    envelope = np.exp(-(x**2 + y**2) / (2 * sigma**2)) / (2 * np.pi * sigma**2)
    kernels = envelope * np.cos(2 * np.pi * frequency * (x * np.cos(angles) + y * np.sin(angles)))
    size = fft.next_fast_len(SIDE + 2 * reach, real=True)
    return reach, size, fft.rfft2(kernels, (size, size)).astype(np.complex64)
