"""DICOM: one file of one or many frames, or a folder with the files of one series."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pydicom
from pydicom import Dataset
from pydicom.pixels.utils import pixel_array
from pydicom.uid import (
    UID,
    DeflatedExplicitVRLittleEndian,
    ExplicitVRBigEndian,
    ExplicitVRLittleEndian,
    ImplicitVRLittleEndian,
)

from brainseek.arrays import Array
from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.formats import body, dicom_jpeg
from brainseek.imaging.formats.dicom_frames import check_frames
from brainseek.imaging.formats.dicom_slices import Slice, frame_count, located, stacked
from brainseek.imaging.formats.kinds import dicom_files
from brainseek.imaging.volume import Header

MAX_DEFLATED_BYTES = 2**28

dicom_jpeg.register()


@contextmanager
def open_image(path: Path) -> Iterator[body.Opened]:
    files = _images(dicom_files(path) if path.is_dir() else [path])
    first = files[0]
    channels, rows, columns, stored = _layout(first)
    frames = sum(map(frame_count, files))
    header = Header((channels, frames, rows, columns), stored, is_rgb=channels == 3)
    slices = stacked([Slice(file, frame) for file in files for frame in range(frame_count(file))])
    header = replace(header, dtype=_rescaled_type(stored, slices))

    def read_voxels() -> Array:
        voxels = np.empty((frames, rows, columns, channels), header.dtype)
        places = {(id(piece.file), piece.frame): z for z, piece in enumerate(slices)}
        for file in files:
            planes = _pixels(Path(file.filename)).reshape(frame_count(file), rows, columns, channels)
            for frame, plane in enumerate(planes):
                z = places[id(file), frame]
                slope, intercept = np.array(slices[z].rescale, header.dtype)
                voxels[z] = plane if (slope, intercept) == (1, 0) else plane * slope + intercept
        return body.to_czyx(voxels, "zyxc")

    yield located(header, slices), read_voxels


class _ClampedFile(io.BufferedReader):
    """pydicom asks for as many bytes as a tag claims, and Python would reserve them all."""

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path))
        self.length = path.stat().st_size

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size and min(size, self.length))


def _images(paths: list[Path]) -> list[Dataset]:
    """The tags of the files that hold pixels. Reports and indexes may lie among them."""
    files = []
    for path in paths:
        _check_deflated(path)
        file = _read(path, stop_before_pixels=True)
        kind = UID(file.file_meta.get("MediaStorageSOPClassUID") or file.get("SOPClassUID", ""))
        if "Rows" in file:
            files.append(file)
        elif "Image" in kind.name or not (len(file) and kind):
            raise EOFError(f"{path.name} ends before its pixels")
    if not files:
        raise InputError("This DICOM file is no image: it has no pixels.", cause="unsupported")
    if (count := len({(file.get("SeriesInstanceUID"), _layout(file)) for file in files})) > 1:
        raise InputError(f"The folder holds {count} DICOM series. Give each a folder of its own.", cause="unsupported")
    return files


def _read(path: Path, *, stop_before_pixels: bool = False) -> Dataset:
    with _ClampedFile(path) as stream:
        file = pydicom.dcmread(stream, stop_before_pixels=stop_before_pixels, force=True)
    if "TransferSyntaxUID" not in file.file_meta:  # pydicom has guessed the encoding
        is_implicit, is_little = file.original_encoding
        explicit = ExplicitVRLittleEndian if is_little else ExplicitVRBigEndian
        file.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if is_implicit else explicit
    return file


def _pixels(path: Path) -> Array:
    file = _read(path)
    check_frames(file)
    return pixel_array(file)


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
    is_float = "PixelRepresentation" not in file and file.BitsAllocated >= 32
    dtype = f"{'f' if is_float else 'i' if file.get('PixelRepresentation') else 'u'}{max(1, file.BitsAllocated // 8)}"
    return int(file.get("SamplesPerPixel") or 1), int(file.Rows), int(file.Columns), np.dtype(dtype)


def _rescaled_type(stored: np.dtype[np.generic], slices: list[Slice]) -> np.dtype[np.generic]:
    factors = np.array([piece.rescale for piece in slices])
    if (factors == (1, 0)).all():
        return stored
    stays_whole = stored.itemsize <= 2 and (factors == np.rint(factors)).all() and np.abs(factors).max() < 2**15
    return np.dtype(np.int32 if stays_whole else np.float64)
