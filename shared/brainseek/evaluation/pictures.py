"""What a model has learnt of a region, as pictures."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap
from PIL import Image
from scipy import ndimage

from brainseek.arrays import Array
from brainseek.methods.base import Model

_MEAN_COLOURS = LinearSegmentedColormap.from_list("mean", ["#1b2230", "#ffffff"])
_SIGNED_COLOURS = LinearSegmentedColormap.from_list("signed", ["#ff5fd2", "#1b2230", "#5eeaa0"])


@dataclass(frozen=True)
class RegionPictures:
    """The pictures are data URIs. An eigenvector is green where it is positive, and magenta where negative."""

    mean: str
    eigenvectors: list[str]
    variance_shares: list[float]


def region_pictures(model: Model, region: int, count: int = 4) -> RegionPictures | None:
    if (drawn := model.pictures(region, count)) is None:
        return None
    pictures, shares = drawn
    mean, *eigenvectors = _cropped(pictures)
    return RegionPictures(
        _coloured(_scaled(mean), _MEAN_COLOURS),
        [_coloured((_scaled(vector) + 1) / 2, _SIGNED_COLOURS) for vector in eigenvectors],
        shares.tolist(),
    )


def data_uri(picture: Image.Image, *, lossless: bool = False) -> str:
    buffer = io.BytesIO()
    picture.save(buffer, "WEBP", lossless=lossless, quality=70)
    return f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _cropped(pictures: Array) -> Array:
    """To the region's large pieces: an atlas may have stray voxels far from them."""
    pieces, _ = ndimage.label(np.isfinite(pictures[0]))
    sizes = np.bincount(pieces.ravel())[1:]
    ((rows, columns),) = ndimage.find_objects(np.isin(pieces, 1 + np.flatnonzero(5 * sizes >= sizes.max())).astype(int))
    return pictures[:, rows, columns]


def _scaled(picture: Array) -> Array:
    return picture / (np.nanmax(np.abs(picture), initial=0) or 1)


def _coloured(shares: Array, colours: Colormap) -> str:
    """NaN becomes transparent."""
    return data_uri(Image.fromarray(colours(shares, bytes=True)), lossless=True)
