"""DICOM: one file of one or many frames, or a folder with the files of one series."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pydicom
from pydicom import Dataset
from pydicom.pixels.utils import iter_pixels
from pydicom.uid import (
    DeflatedExplicitVRLittleEndian,
    ExplicitVRBigEndian,
    ExplicitVRLittleEndian,
    ImplicitVRLittleEndian,
)

from brainseek.arrays import Array
from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.formats import body, dicom_jpeg
from brainseek.imaging.formats.dicom_slices import Slice, located, slices_of, stacked
from brainseek.imaging.formats.kinds import dicom_files
from brainseek.imaging.volume import Header

MAX_DEFLATED_BYTES = 2**28
_FLOAT_ELEMENTS = {"FloatPixelData": np.float32, "DoubleFloatPixelData": np.float64}

dicom_jpeg.register()


@contextmanager
def open_image(path: Path) -> Iterator[body.Opened]:
    with warnings.catch_warnings(action="ignore"):  # pydicom remarks on every tag that a scanner bends
        files = _images(dicom_files(path) if path.is_dir() else [path])
        first = files[0]
        channels, rows, columns, stored = _layout(first)
        frames = sum(int(file.get("NumberOfFrames") or 1) for file in files)
        header = Header((channels, frames, rows, columns), stored, is_rgb=channels == 3)
        slices = stacked([piece for file in files for piece in slices_of(file)])
        header = replace(header, dtype=_rescaled_type(stored, slices))

        def read_voxels() -> Array:
            voxels = np.empty((frames, rows, columns, channels), header.dtype)
            places = {(id(piece.file), piece.frame): z for z, piece in enumerate(slices)}
            for file in files:
                for frame, pixels in zip(range(int(file.get("NumberOfFrames") or 1)), iter_pixels(file), strict=False):
                    z = places.pop((id(file), frame))
                    plane = voxels[z]
                    plane[:] = pixels.reshape(plane.shape)
                    if header.dtype != stored or slices[z].rescale != (1, 0):
                        slope, intercept = np.array(slices[z].rescale, header.dtype)
                        plane *= slope
                        plane += intercept
                file.pop("PixelData", None)
            if places:
                raise EOFError(f"it lacks {len(places):,} of its {frames:,} frames")
            return body.to_czyx(voxels, "zyxc")

        yield located(header, slices), read_voxels


def _images(paths: list[Path]) -> list[Dataset]:
    """The files that hold pixels, which are not loaded yet. Reports and indexes may lie among them."""
    files = [file for file in map(_read_tags, paths) if "Rows" in file]
    if not files:
        raise InputError("This DICOM file is no image, or it ends before its pixels.", cause="unsupported")
    if not all(any(name in file for name in ("PixelData", *_FLOAT_ELEMENTS)) for file in files):
        raise EOFError("it ends before its pixels")
    if (count := len({(file.get("SeriesInstanceUID"), _layout(file)) for file in files})) > 1:
        raise InputError(f"The folder holds {count} DICOM series. Give each a folder of its own.", cause="unsupported")
    return files


def _read_tags(path: Path) -> Dataset:
    _check_deflated(path)
    file = pydicom.dcmread(path, defer_size=2**14, force=True)
    if "TransferSyntaxUID" not in file.file_meta:  # pydicom has guessed the encoding
        is_implicit, is_little = file.original_encoding
        explicit = ExplicitVRLittleEndian if is_little else ExplicitVRBigEndian
        file.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if is_implicit else explicit
    return file


def _check_deflated(path: Path) -> None:
    """pydicom unpacks a file that is deflated as a whole before it reads any tag."""
    with path.open("rb") as file:
        start = file.read(4096)
        if DeflatedExplicitVRLittleEndian.encode() not in start:
            return
        file.seek(144 + int.from_bytes(start[140:144], "little"))  # past the preamble and the meta group
        stream, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while not stream.eof and (packed := file.read(2**14)):
            if (size := size + len(stream.decompress(packed))) > MAX_DEFLATED_BYTES:
                raise TooLargeError(f"The deflated DICOM file unpacks to more than {MAX_DEFLATED_BYTES // 2**20} MiB.")


def _layout(file: Dataset) -> tuple[int, int, int, np.dtype[np.generic]]:
    whole = f"{'i' if file.get('PixelRepresentation') else 'u'}{max(1, file.BitsAllocated // 8)}"
    dtype = next((kind for name, kind in _FLOAT_ELEMENTS.items() if name in file), whole)
    return int(file.get("SamplesPerPixel") or 1), int(file.Rows), int(file.Columns), np.dtype(dtype)


def _rescaled_type(stored: np.dtype[np.generic], slices: list[Slice]) -> np.dtype[np.generic]:
    factors = np.array([piece.rescale for piece in slices])
    if (factors == (1, 0)).all():
        return stored
    stays_whole = stored.itemsize <= 2 and (factors == np.rint(factors)).all() and np.abs(factors).max() < 2**15
    return np.dtype(np.int32 if stays_whole else np.float64)
