import struct
from functools import partial

import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

from brainseek.imaging.formats import dicom, read_volume
from tests.support.writers import save

ENCODERS = {
    uid.JPEGExtended12Bit: partial(imagecodecs.jpeg8_encode, level=100, bitspersample=12),
    uid.JPEGLosslessSV1: partial(imagecodecs.ljpeg_encode, bitspersample=16),
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEG2000Lossless: partial(imagecodecs.jpeg2k_encode, codecformat="j2k"),
}


@pytest.fixture
def series(tmp_path, voxels):
    return save("dicom", tmp_path, "head", voxels[0], (2000, 500, 500))


def slice_at(series, z):
    return next(path for path in series.iterdir() if pydicom.dcmread(path).ImagePositionPatient[2] == 2 * z)


def item(**tags):
    (dataset := Dataset()).update(tags)
    return [dataset]


@pytest.mark.parametrize(("slope", "dtype"), [(300, np.int32), (0.5, np.float64)])
def test_voxels_are_rescaled(slope, dtype, tmp_path, voxels):
    path = save("dicom", tmp_path, "ct", voxels[1], (2000, 500, 500), RescaleSlope=slope, RescaleIntercept=-1024)
    np.testing.assert_array_equal(read_volume(path).voxels[0], voxels[1].astype(dtype) * slope - 1024, strict=True)


def test_reports_and_stray_files_in_a_series_are_passed_over(series, voxels):
    report = item(SOPClassUID=uid.BasicTextSRStorage, SOPInstanceUID=uid.generate_uid())[0]
    report.save_as(series / "report.dcm", implicit_vr=True, enforce_file_format=True)
    (series / "notes.txt").write_text("T1")
    (series / "._IM0001").write_bytes(b"\0\5\x16\7")
    np.testing.assert_array_equal(read_volume(series).voxels, voxels[:1])


def test_a_missing_slice_is_noticed(series, refusal):
    slice_at(series, 2).unlink()
    assert refusal(series, "missing") == "missing-part"


@pytest.mark.parametrize("length", [0, 100, 200, 370, 500, -10])
def test_a_cut_last_slice_is_not_left_out(length, series, refusal):
    last = slice_at(series, 4)
    last.write_bytes(last.read_bytes()[:length])
    assert refusal(series) in ("truncated", "unreadable")


def test_two_series_in_one_folder_are_refused(series, tmp_path, voxels, refusal):
    (save("dicom", tmp_path, "other", voxels[1], (2000, 500, 500)) / "IM0001").rename(series / "IM0099")
    assert refusal(series, "2 DICOM series") == "unsupported"


def test_a_folder_of_dated_logs_is_stray(tmp_path, refusal):
    (tmp_path / "2024-01-01").write_text("started")
    assert refusal(tmp_path) == "stray"


def test_the_frames_of_an_enhanced_file_are_sorted_by_position(tmp_path, voxels):
    order = [3, 0, 4, 1, 2]
    (file,) = item(SOPClassUID=uid.EnhancedMRImageStorage)
    file.set_pixel_data(voxels[0, order], "MONOCHROME2", 16)
    file.SharedFunctionalGroupsSequence = item(
        PixelMeasuresSequence=item(PixelSpacing=[0.5, 0.25], SliceThickness=9),
        PlaneOrientationSequence=item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0]),
    )
    positions = (item(ImagePositionPatient=[0, 0, 3 * z]) for z in order)
    file.PerFrameFunctionalGroupsSequence = [item(PlanePositionSequence=position)[0] for position in positions]
    file.save_as(path := tmp_path / "a.dcm", enforce_file_format=True)
    np.testing.assert_array_equal(read_volume(path).voxels, voxels[:1])
    assert read_volume(path).header.voxel_size_um_zyx == (3000, 500, 250)


def put_frames(path, syntax, frames):
    file = pydicom.dcmread(path)
    file.PixelData = encapsulate(frames)
    file["PixelData"].VR, file.file_meta.TransferSyntaxUID = "OB", syntax
    file.save_as(path)
    return path


@pytest.mark.parametrize("syntax", ENCODERS)
def test_a_jpeg_frame_is_read_only_at_the_size_that_the_tags_give(syntax, series, voxels, early_refusal):
    encode, path = ENCODERS[syntax], slice_at(series, 4)
    put_frames(path, syntax, [encode(voxels[0, 4])])
    np.testing.assert_allclose(read_volume(series).voxels, voxels[:1], atol=2 * (syntax == uid.JPEGExtended12Bit))
    assert early_refusal(put_frames(path, syntax, [encode(np.zeros((2048, 2048), np.uint16))])) == "too-large"
    assert early_refusal(put_frames(path, syntax, [encode(voxels[0, 4])] * 2)) == "too-large"
    assert early_refusal(put_frames(path, syntax, [encode(voxels[0, 4, :3])])) == "unreadable"


def test_an_rle_frame_that_outgrows_its_size_is_refused(series, early_refusal):
    runs = b"\x81\0" * 2**16
    frame = struct.pack("<3I52x", 2, 64, 64 + len(runs)) + 2 * runs
    assert early_refusal(put_frames(slice_at(series, 0), uid.RLELossless, [frame])) == "too-large"


def test_a_deflated_file_is_read_up_to_its_limit(series, voxels, monkeypatch, refusal):
    file = pydicom.dcmread(path := slice_at(series, 0))
    file.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    file.save_as(path, enforce_file_format=True)
    np.testing.assert_array_equal(read_volume(series).voxels, voxels[:1])
    monkeypatch.setattr(dicom, "MAX_DEFLATED_BYTES", 100)
    assert refusal(path) == "too-large"


@pytest.mark.parametrize(("corner", "frame", "y_sign"), [(-1.5, "RAS", -1), (50, "LPS", 1)])
def test_the_frame_is_that_of_the_directions(corner, frame, y_sign, series):
    for path in series.iterdir():
        file = pydicom.dcmread(path)
        file.ImagePositionPatient = [corner, corner, file.ImagePositionPatient[2]]
        file.save_as(path)
    header = read_volume(series).header
    assert (header.frame, header.directions[1]) == (frame, (0, y_sign, 0))
