"""Where the frames of DICOM files lie, and so in which order they make a volume."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pydicom import Dataset

from brainseek.arrays import Array
from brainseek.errors import InputError
from brainseek.imaging.formats.calibration import calibrated, placed
from brainseek.imaging.volume import Header

_UM_IN_MM = 1000
_UNEVENNESS = 0.1  # of a step, since positions are rounded


class Slice(NamedTuple):
    file: Dataset
    frame: int

    def tag(self, group: str, name: str) -> Any:
        """A value from the frame's own functional group, else from the shared one, else from the file."""
        own = self.file.get("PerFrameFunctionalGroupsSequence", ())[self.frame : self.frame + 1]
        groups = (*own, *self.file.get("SharedFunctionalGroupsSequence", ()))
        places = (*(item for found in groups for item in found.get(group, ())), self.file)
        return next((value for place in places if (value := place.get(name)) not in (None, "")), None)

    @property
    def rescale(self) -> tuple[float, float]:
        slope, intercept = (self.tag("PixelValueTransformationSequence", f"Rescale{n}") for n in ("Slope", "Intercept"))
        return float(slope or 1), float(intercept or 0)

    @property
    def position(self) -> Any:
        return self.tag("PlanePositionSequence", "ImagePositionPatient")

    @property
    def orientation(self) -> Any:
        return self.tag("PlaneOrientationSequence", "ImageOrientationPatient")


def frame_count(file: Dataset) -> int:
    return int(file.get("NumberOfFrames") or 1)


def stacked(slices: list[Slice]) -> list[Slice]:
    """In order along their normal or, where they have no positions of their own, by their numbers."""
    if (positions := _positions(slices)) is None:
        places = [(int(piece.file.get("InstanceNumber") or 0), piece.frame) for piece in slices]
        if len(set(places)) < len(places):
            raise InputError("The DICOM files have no positions or numbers that give their order.", cause="unsupported")
        return [piece for _, piece in sorted(zip(places, slices, strict=True))]
    orientations = np.array([piece.orientation for piece in slices], float)
    heights = positions @ np.cross(*orientations[0].reshape(2, 3))
    gaps = np.diff(np.sort(heights))
    if np.ptp(orientations, axis=0).max() > 1e-2 or not gaps.min() > 1e-3 * np.median(gaps):
        message = "The DICOM slices are not one stack: they cross or repeat. Save one time point or direction."
        raise InputError(message, cause="unsupported")
    if np.ptp(gaps) > 2 * _UNEVENNESS * gaps.min():
        message = f"The DICOM slices are from {gaps.min():.4g} to {gaps.max():.4g} mm apart, so some are missing."
        raise InputError(message, cause="missing-part")
    return [slices[i] for i in np.argsort(heights)]


def located(header: Header, slices: list[Slice]) -> Header:
    first = slices[0]
    height, width = first.tag("PixelMeasuresSequence", "PixelSpacing") or (None, None)
    thickness, between = (first.tag("PixelMeasuresSequence", n) for n in ("SliceThickness", "SpacingBetweenSlices"))
    depth = abs(between) if between and len(slices) > 1 else thickness
    if (positions := _positions(slices)) is not None:
        step = (positions[-1] - positions[0]) / (len(slices) - 1)
        depth = np.linalg.norm(step)
        if height and width:
            along_x, along_y = np.array(first.orientation, float).reshape(2, 3) * [[width], [height]]
            header = placed(header, np.array([along_x, along_y, step]) * _UM_IN_MM, positions[0] * _UM_IN_MM, "LPS")
    return replace(calibrated(header, (depth, height, width), ["mm"] * 3), unit_is_doubtful=True)


def _positions(slices: list[Slice]) -> Array | None:
    """None for one slice, and for the frames of a file that gives one position for them all."""
    if len(slices) == 1 or any(
        piece.frame and "PerFrameFunctionalGroupsSequence" not in piece.file for piece in slices
    ):
        return None
    positions = [piece.position for piece in slices]
    return np.array(positions, float) if all(positions) and all(piece.orientation for piece in slices) else None
