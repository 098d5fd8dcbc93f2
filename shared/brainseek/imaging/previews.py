"""The pictures that are stored for each image."""

import io

import numpy as np
from PIL import Image

from brainseek.arrays import Array
from brainseek.imaging.scan import Scan
from brainseek.imaging.views import VIEW_AXES, View

_LONGEST_SIDE = 1024
_THUMB_SIDE = 384
_GAMMA = 0.75  # lifts thin neurites
_NOISE_STEPS_TO_WHITE = 25


def draw_previews(scan: Scan) -> dict[str, bytes]:
    """WebP pictures "front", "top", "side" and "thumb", with square pixels. A 2D image has only the first and last.

    The views share one scale and one contrast. In a space they are maximum projections, otherwise middle slices.
    """
    if scan.space is None:
        planes = _middle_slices(scan)
        (black, white), gamma = _full_range(np.concatenate([plane.ravel() for plane in planes.values()])), 1.0
    else:
        planes = _projections(scan.voxels)
        (black, white), gamma = _staining_range(planes["front"]), _GAMMA

    shown = sorted({axis for view in planes for axis in VIEW_AXES[view][1:]})
    extent_um = scan.grid.extent_um
    pixel_um = max(np.take(scan.grid.voxel_um, shown).min(), extent_um[shown].max() / _LONGEST_SIDE)
    pictures: dict[str, Image.Image] = {}
    for view, plane in planes.items():
        height, width = np.maximum(1, np.rint(extent_um[VIEW_AXES[view][1:]] / pixel_um)).astype(int)
        pictures[view] = _stretch(plane, black, white, gamma).resize((width, height))
    pictures["thumb"] = pictures["front"].copy()
    pictures["thumb"].thumbnail((_THUMB_SIDE, _THUMB_SIDE))
    return {name: _webp(picture) for name, picture in pictures.items()}


def _projections(voxels: Array) -> dict[View, Array]:
    """Slice by slice, so that the volume leaves memory only once."""
    depth, height, width = voxels.shape
    front, top, side = voxels[0].copy(), np.empty((depth, width), voxels.dtype), np.empty((depth, height), voxels.dtype)
    maximum = np.fmax if voxels.dtype.kind == "f" else np.maximum
    for z, plane in enumerate(voxels):
        maximum(front, plane, out=front)
        maximum.reduce(plane, axis=0, out=top[z])
        maximum.reduce(plane, axis=1, out=side[z])
    return {"front": front, "top": top, "side": side.T} if depth > 1 else {"front": front}


def _middle_slices(scan: Scan) -> dict[View, Array]:
    volume = scan.voxels if scan.rgb is None else np.moveaxis(scan.rgb, 0, -1)
    views: list[View] = list(VIEW_AXES) if len(volume) > 1 else ["front"]
    planes = {}
    for view in views:
        slices = np.moveaxis(volume, VIEW_AXES[view], [0, 1, 2])
        middle = slices[len(slices) // 2]
        planes[view] = middle[::-1] if VIEW_AXES[view][1] in scan.upward_axes else middle
    return planes


def _full_range(values: Array) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    black, white = np.percentile(values, [0.1, 99.9]) if len(values) else (0, 0)
    return float(black), float(white)


def _staining_range(projection: Array) -> tuple[float, float]:
    """From the background to the brightest staining. Where there is only noise, the picture stays dark."""
    values = projection[::2, ::2].astype(np.float32)
    values = values[np.isfinite(values)]
    lit = values[values != 0]
    if not len(lit):
        return 0.0, 0.0
    # Zeros are the background of a sparse image. In any other they are padding, below the detector's offset.
    imaged = lit if len(lit) > len(values) / 4 else values
    black = float(np.percentile(imaged, 5))
    noise = float(np.median(np.abs(np.diff(imaged, prepend=black))))
    return black, max(float(np.percentile(lit, 99.8)), black + _NOISE_STEPS_TO_WHITE * noise)


def _stretch(plane: Array, black: float, white: float, gamma: float) -> Image.Image:
    if white <= black:  # nearly all of the picture has one value
        black, white = min(0.0, black), white if white > 0 else 1.0
    shares = (np.fmin(np.fmax(plane.astype(np.float32), black), white) - black) / (white - black)
    return Image.fromarray((255 * shares**gamma + 0.5).astype(np.uint8))


def _webp(picture: Image.Image) -> bytes:
    """A small picture is shown enlarged, so it gets a higher quality."""
    buffer = io.BytesIO()
    picture.save(buffer, "WEBP", quality=88 if max(picture.size) <= _THUMB_SIDE else 70, method=0)
    return buffer.getvalue()
