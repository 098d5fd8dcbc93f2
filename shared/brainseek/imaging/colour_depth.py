"""Janelia's colour-depth MIPs: each pixel has the brightness of the brightest slice, and a hue for its depth."""

import numpy as np

from brainseek.arrays import Array
from brainseek.errors import InputError
from brainseek.imaging.grid import Grid

_NERVE_CORD_HEADER_ROWS = 90
_COLOUR_BAR_WIDTH = 256
_CAPTION_CORNER = np.s_[:100, :330]
_COLOUR_BAR_CORNER = np.s_[:90, -270:]
_COLOUR_TOLERANCE = 0.08  # of a pixel's length as a vector, on top of rounding
_ROUNDING = 1.5
_PURE_SHARE = 0.8  # in a real MIP, the pixels where neurites cross are blends of two hues
_JUDGED_BRIGHTNESS = 16  # darker pixels have too few levels to show a hue
_JUDGED_PIXELS = 4096


def _palette() -> Array:
    corners = (
        ([0, 28, 76, 85, 169, 170, 171], [127, 92, 20, 0, 252, 254, 255]),
        ([0, 84, 85, 86, 170, 255], [0, 252, 254, 255, 255, 0]),
        ([85, 170, 227, 228, 255], [255, 0, 171, 173, 200]),
    )
    return np.rint([np.interp(np.arange(256), at, level) for at, level in corners]).T.astype(np.uint8)


PALETTE = _palette()  # (256, 3), from the first slice to the last
_HUES = (PALETTE / np.linalg.norm(PALETTE, axis=1, keepdims=True)).astype(np.float64)


def is_colour_depth(rgb: Array) -> bool:
    """Whether a (3, y, x) picture is drawn in the depth colours, apart from any grey text."""
    if rgb.ndim != 3 or len(rgb) != 3 or rgb.dtype != np.uint8:
        return False
    pixels = rgb[:, _coloured(rgb) & (rgb.max(axis=0) >= _JUDGED_BRIGHTNESS)]
    hues, on_palette = _nearest_hues(pixels[:, :: 1 + pixels.shape[1] // _JUDGED_PIXELS])
    return bool(on_palette.any() and on_palette.mean() > _PURE_SHARE and np.ptp(hues[on_palette]) > 2)


def decode(rgb: Array, grid: Grid) -> Array:
    """A (3, y, x) MIP as a uint8 volume on `grid`, with at most one stained voxel in each column."""
    voxels, brightness = stained_voxels(rgb, grid)
    volume = np.zeros(grid.shape, np.uint8)
    volume[tuple(voxels.T)] = brightness
    return volume


def stained_voxels(rgb: Array, grid: Grid) -> tuple[Array, Array]:
    """The (n, 3) indices (z, y, x) of the voxels that a (3, y, x) MIP shows, and their brightness."""
    rgb = _without_lettering(rgb, grid)
    y, x = np.nonzero(_coloured(rgb))
    hues, _ = _nearest_hues(rgb[:, y, x])
    slices = grid.shape[0]
    z = np.minimum(np.rint(hues * slices / 255).astype(np.int64), slices - 1)
    return np.column_stack([z, y, x]), rgb[:, y, x].max(axis=0)


def encode(volume: Array) -> Array:
    """The (y, x, 3) uint8 MIP of a (z, y, x) volume. One of more than 8 bits is scaled to its brightest voxel."""
    brightness, depth = volume[0].copy(), np.zeros(volume.shape[1:], np.intp)
    for z in range(1, len(volume)):  # argmax along z would copy the volume
        np.putmask(depth, volume[z] > brightness, z)
        np.maximum(brightness, volume[z], out=brightness)
    white = 255 if volume.dtype == np.uint8 else float(brightness.max()) or 1
    colours = PALETTE[np.rint(255 * depth / len(volume)).astype(np.intp)]
    return np.rint(colours * (brightness / white).clip(0, 1)[..., None]).astype(np.uint8)


def _coloured(rgb: Array) -> Array:
    """Neither black nor the grey of text."""
    return rgb.min(axis=0) < np.float32(0.8) * rgb.max(axis=0)


def _without_lettering(rgb: Array, grid: Grid) -> Array:
    _, height, width = grid.shape
    if rgb.shape[1:] == (height + _NERVE_CORD_HEADER_ROWS, width):
        return rgb[:, _NERVE_CORD_HEADER_ROWS:]
    if rgb.shape[1:] != (height, width):
        raise InputError(
            f"This colour-depth MIP has {rgb.shape[2]} x {rgb.shape[1]} pixels, and the collection's grid has "
            f"{width} x {height}. Make the MIP from an image that is registered to the collection's template.",
            cause="wrong-grid",
        )
    if not _has_colour_bar(rgb):
        return rgb  # its corners may hold signal, and text is dropped later for being grey
    rgb = rgb.copy()
    for channel in rgb:
        channel[_CAPTION_CORNER] = channel[_COLOUR_BAR_CORNER] = 0
    return rgb


def _has_colour_bar(rgb: Array) -> bool:
    hues, on_palette = _nearest_hues(rgb[:, min(5, rgb.shape[1] - 1), -_COLOUR_BAR_WIDTH:])
    return len(np.unique(hues[on_palette])) > _COLOUR_BAR_WIDTH / 2


def _nearest_hues(pixels: Array) -> tuple[Array, Array]:
    """For (3, n) pixels: the palette entry that each is most like, and whether it is a shade of that entry."""
    packed = pixels[0].astype(np.int32) << 16 | pixels[1].astype(np.int32) << 8 | pixels[2]
    _, first, inverse = np.unique(packed, return_index=True, return_inverse=True)
    colours = pixels[:, first].T.astype(np.float64)
    chunks = np.array_split(colours, 1 + len(colours) // 4096)
    hues = np.concatenate([(chunk @ _HUES.T).argmax(axis=1) for chunk in chunks])
    lengths = np.linalg.norm(colours, axis=1)
    misfit = np.linalg.norm(colours - lengths[:, None] * _HUES[hues], axis=1)
    on_palette = (misfit <= _COLOUR_TOLERANCE * lengths + _ROUNDING) & (np.ptp(colours, axis=1) > 0)
    return hues[inverse], on_palette[inverse]
