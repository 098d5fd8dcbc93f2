"""Every region's maximum projections along z, y and x, in one pass over a volume.

The atlas is cut once into runs: stretches along x that lie in one region and in one window of `_LANES` voxels. The
kernel takes a run's whole window and masks the rest out. That loop has a fixed length, so it compiles to a few vector
instructions. All projections lie in one flat canvas.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from brainseek.arrays import Array, read_only

_LANES = 64
_MASKS = np.repeat(np.array([0, 1, 0], np.uint8), _LANES)  # slices of it mask the lanes before and after a run
_VIEW_AXES = ((1, 2), (0, 2), (0, 1))  # front, top and side keep these axes


class View(NamedTuple):
    """One projection of one region's bounding box."""

    axes: tuple[int, int]
    corner: tuple[int, int]
    shape: tuple[int, int]
    start: int  # in the canvas

    @property
    def stop(self) -> int:
        return self.start + self.shape[0] * self.shape[1]

    def of(self, canvas: Array) -> Array:
        return canvas[self.start : self.stop].reshape(self.shape)


class Projector:
    def __init__(self, labels: Array, region_count: int) -> None:
        first, lengths, regions = _find_runs(labels)
        position = np.array(np.unravel_index(first, labels.shape))
        self.region_sizes = np.bincount(regions, lengths, region_count)
        self.views: list[View] = []  # three for each region
        self._shape = labels.shape

        targets = np.zeros((3, len(first)), np.int64)
        end = _LANES  # a window may jut out of the canvas's first and last rows
        run_counts = np.bincount(regions, minlength=region_count)
        for own in np.split(np.argsort(regions, kind="stable"), np.cumsum(run_counts)[:-1]):
            low, high = _bounding_box(position[:, own], lengths[own])
            for target, (down, across) in zip(targets, _VIEW_AXES, strict=True):
                shape = (high[down] - low[down], high[across] - low[across])
                self.views.append(View((down, across), (low[down], low[across]), shape, end))
                target[own] = end + (position[down, own] - low[down]) * shape[1] + position[across, own] - low[across]
                end = self.views[-1].stop
        self._canvas_size = end + _LANES

        windows = np.minimum(first - position[2] % _LANES, max(0, labels.size - _LANES))
        lead = first - windows
        targets[:2] -= lead
        self._windows = windows.astype(np.uint64)
        self._targets = np.ascontiguousarray(targets.T, np.uint32)
        self._lanes = np.stack([lead, lead + lengths], axis=1).astype(np.uint8)

    def project(self, voxels: Array) -> Array:
        """The canvas, in the volume's own type. Negative, infinite and NaN voxels count as 0."""
        if voxels.shape != self._shape:  # the kernel checks no bounds
            raise ValueError(f"A volume of {voxels.shape} does not fit an atlas of {self._shape}.")
        flat = voxels.reshape(-1) if voxels.size >= _LANES else np.resize(voxels, _LANES)
        # Positive floats are ordered as their bits are, and maxima of integers vectorise.
        is_float = voxels.dtype.kind == "f"
        bits = read_only(np.ascontiguousarray(flat).view(f"i{flat.itemsize}" if is_float else flat.dtype))
        highest = np.finfo(flat.dtype).max.view(bits.dtype) if is_float else np.iinfo(bits.dtype).max
        canvas = np.zeros(self._canvas_size, bits.dtype)
        _project(bits, self._windows, self._targets, self._lanes, bits.dtype.type(highest), canvas)
        return canvas.view(voxels.dtype)


def _find_runs(labels: Array) -> tuple[Array, Array, Array]:
    """Each run's first voxel as a flat index, its length and its region."""
    firsts = []
    for z, plane in enumerate(labels):
        begins = np.empty(plane.shape, bool)
        np.not_equal(plane[:, 1:], plane[:, :-1], out=begins[:, 1:])
        begins[:, ::_LANES] = True
        firsts.append(z * plane.size + np.flatnonzero(begins))
    first = np.concatenate(firsts)
    label = labels.reshape(-1)[first]
    inside = label > 0
    return first[inside], np.diff(first, append=labels.size)[inside], label[inside] - 1


def _bounding_box(position: Array, lengths: Array) -> tuple[list[int], list[int]]:
    if not len(lengths):
        return [0, 0, 0], [0, 0, 0]
    z, y, x = position
    return position.min(axis=1).tolist(), [int(z.max()) + 1, int(y.max()) + 1, int((x + lengths).max())]


@njit(cache=True, nogil=True)
def _project(voxels: Array, windows: Array, targets: Array, lanes: Array, highest: int, canvas: Array) -> None:
    zero = canvas[0]
    for run in range(len(windows)):
        window = windows[run]
        front, top, side = np.uint64(targets[run, 0]), np.uint64(targets[run, 1]), targets[run, 2]
        from_first = np.uint64(_LANES - lanes[run, 0])
        until_last = np.uint64(2 * _LANES - lanes[run, 1])
        brightest = canvas[side]
        for i in range(_LANES):
            lane = np.uint64(i)
            value = voxels[window + lane]
            counts = _MASKS[from_first + lane] & _MASKS[until_last + lane] & (value <= highest)
            value = value if counts else zero
            canvas[front + lane] = max(canvas[front + lane], value)
            canvas[top + lane] = max(canvas[top + lane], value)
            brightest = max(brightest, value)
        canvas[side] = brightest
