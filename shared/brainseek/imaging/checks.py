"""What may be wrong with one image, judged from the image and its space alone."""

from typing import NamedTuple

import numpy as np

from brainseek.arrays import Array
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.blocks import over_neighbours
from brainseek.imaging.grid import resample_nearest
from brainseek.imaging.scan import Scan
from brainseek.imaging.space import Space

_LEAST_STAINING = 1e-4  # of the neuropil: less than one small neuron
_MOST_STAINING = 0.35
_MOST_GLARE = {0.5: 0.1, 0.25: 0.35}  # above a share of the detector's range, a share of the neuropil
_DETECTOR_RANGES = (2**8, 2**12, 2**16)
_LEAST_REGISTRATION = 0.4
_TRIAL_SHIFT = 3  # cells of 5 um


class Quality(NamedTuple):
    flags: tuple[str, ...]
    staining: Array  # per region, the stained share of its imaged voxels; NaN where it was not imaged
    coverage: float  # the imaged share of the neuropil
    registration: float | None  # the correlation of the reference stain with the atlas's neuropil


def check_scan(scan: Scan) -> Quality:
    space, signal = scan.space, scan.signal
    assert space is not None
    _, labels, neuropil = anatomy(space)
    bins = len(space.regions) + 1
    stained = np.bincount(labels[signal.values > 0], minlength=bins)
    imaged = np.bincount(labels[signal.imaged], minlength=bins)
    staining = np.divide(stained, imaged, out=np.full(bins, np.nan, np.float32), where=imaged > 0)[1:]
    seen = int(np.count_nonzero(neuropil & signal.imaged))
    share = int(np.count_nonzero(neuropil & (signal.values > 0))) / max(seen, 1)

    cells = anatomy(space, 2)
    known = resample_nearest(signal.imaged, signal.grid, cells.grid)
    raw = resample_nearest(scan.voxels, space.grid, cells.grid)
    flags = []
    if not scan.projected and _follows_neuropil(raw, known, cells.neuropil):
        flags.append("reference-stain")
    elif share > _MOST_STAINING or (not scan.projected and _glares(raw[known], cells.neuropil[known])):
        flags.append("overstained")
    elif stained[0] > max(stained[1:].sum(), _LEAST_STAINING * seen):
        flags.append("outside-brain")
    elif share < _LEAST_STAINING:
        flags.append("no-staining")

    registration = None
    if scan.reference is not None and not cells.neuropil[known].all():  # blocks have no outline to compare with
        registration, shifted = _registration(scan.reference, known, space)
        if registration < max(_LEAST_REGISTRATION, shifted):
            flags.append("poor-registration")
    return Quality(tuple(flags), staining, seen / max(int(np.count_nonzero(neuropil)), 1), registration)


def _follows_neuropil(raw: Array, known: Array, neuropil: Array) -> bool:
    """Whether all of the neuropil is bright, and the brightness ends where it does. Haze fades more slowly."""
    known = known & np.isfinite(raw)
    inside = raw[known & neuropil]
    rim = raw[known & over_neighbours(np.logical_or, neuropil) & ~neuropil]
    if not (inside.size and rim.size):
        return False
    dark = np.quantile(raw[known].astype(np.float32), 0.05)
    usual, bright = np.quantile(inside.astype(np.float32), (0.5, 0.999)) - dark
    return bool(usual > 0.25 * bright and np.median(rim) - dark < 0.45 * usual)


def _glares(raw: Array, neuropil: Array) -> bool:
    """Whether much of the neuropil is near the detector's limit. Cleaning takes so even a brightness for haze."""
    levels = raw[np.isfinite(raw)]
    if not (levels.size and neuropil.any()):
        return False
    dark, top = float(levels.min()), float(levels.max())
    limit = next((limit for limit in _DETECTOR_RANGES if top < limit), top) if raw.dtype.kind in "iu" else np.inf
    # Floats have no known limit, but clipping shows in any type.
    inside = raw[neuropil]
    return top > dark and any(
        np.mean((inside > dark + level * (limit - dark)) | (inside == top)) > most
        for level, most in _MOST_GLARE.items()
    )


def _registration(reference: Array, known: Array, space: Space) -> tuple[float, float]:
    """The correlation with the neuropil in and near it: where the stain lies, and the best after a shift."""
    grid, _, neuropil = anatomy(space, 2)
    stain = resample_nearest(reference, space.grid, grid).astype(np.float32)
    near = neuropil
    for _ in range(_TRIAL_SHIFT):
        near = over_neighbours(np.logical_or, near)
    near &= known & np.isfinite(stain)
    stain = stain[near]
    if not stain.size or stain.min() == stain.max():
        return 0.0, 0.0
    stain = (stain - stain.mean()) / stain.std()

    def correlation(mask: Array) -> float:
        inside = mask[near].astype(np.float32)
        return float(stain @ inside / stain.size / max(inside.std(), 1e-9))

    shifts = [np.roll(neuropil, step, axis) for axis in range(3) for step in (-_TRIAL_SHIFT, _TRIAL_SHIFT)]
    return correlation(neuropil), max(map(correlation, shifts))
