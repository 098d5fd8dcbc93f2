"""An image as GIFT sees it: 256 x 256 pixels from 0 to 1. They are floats, so no depth is lost on the way."""

import numpy as np
from PIL import Image

from brainseek.arrays import Array
from brainseek.errors import InputError
from brainseek.imaging.grid import Grid
from brainseek.imaging.scan import Scan

SIDE = 256
BLOCK = 16
_OUTLIER_PERCENT = 0.1


def picture_of(scan: Scan, window: tuple[float, float] | None) -> Array:
    """float32 (channels, SIDE, SIDE), with one channel if the image is grey and three if not."""
    require_flat(scan.grid)
    is_grey = scan.rgb is None or bool((scan.rgb == scan.rgb[0]).all())
    channels = scan.voxels[None] if scan.rgb is None else scan.rgb[:1] if is_grey else scan.rgb
    finite = channels[np.isfinite(channels)] if channels.dtype.kind == "f" else channels
    if not finite.size or finite.min() == finite.max():
        raise InputError("All pixels have one value, so there is nothing to search by. Check the file.", cause="empty")
    if window and is_grey:
        black, white = window
    elif channels.dtype == np.uint8:
        black, white = 0, 255
    else:
        black, white = _own_range(finite) if is_grey else (0, float(np.abs(finite).max()))
    planes = channels.reshape(len(channels), *_sides(scan.grid))
    return np.stack([_scaled(plane, black, white) for plane in planes])


def require_flat(grid: Grid) -> None:
    if min(grid.shape) > 1:
        raise InputError(
            f"The method gift compares 2D images, and this is a volume of {grid}. "
            "Give one slice, or use the method cooccurrence.",
            cause="unsupported",
        )


def _sides(grid: Grid) -> list[int]:
    """A slice may lie across any axis."""
    return np.delete(grid.shape, grid.shape.index(1)).tolist()


def _own_range(values: Array) -> tuple[float, float]:
    """A few hot pixels or a burnt-in letter must not push the rest of a deep image into the darkest grey."""
    black, white = np.percentile(values, [_OUTLIER_PERCENT, 100 - _OUTLIER_PERCENT])
    return (black, white) if black < white else (float(values.min()), float(values.max()))


def _scaled(plane: Array, black: float, white: float) -> Array:
    levels = np.nan_to_num((plane - np.float64(black)) / (white - black)).clip(0, 1).astype(np.float32)
    return np.asarray(Image.fromarray(levels).resize((SIDE, SIDE), Image.Resampling.BILINEAR))
