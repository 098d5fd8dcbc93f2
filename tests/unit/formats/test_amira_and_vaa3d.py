import struct
import zlib

import numpy as np
import pytest

from brainseek.imaging.formats import read_header, read_volume
from tests.support.writers import save


def test_amira_parameters_as_amira_writes_them(tmp_path, voxels):
    parameters = """
        HistoryLogHead { BoundingBox 0 1 0 1 0 1, Note "a } brace, and a # mark" }  # a comment {
        Units
        {
            Coordinates "nm"
        }
        bare_word"""
    path = save("amira", tmp_path, "fly", voxels, (3000, 500, 250), parameters=parameters)
    assert read_header(path).voxel_size_um_zyx == (3, 0.5, 0.25)


def test_an_amira_box_of_about_one_unit_is_no_calibration(tmp_path, voxels):
    assert read_header(save("amira", tmp_path, "fly", voxels, (0.25, 0.2, 0.125))).voxel_size_um_zyx is None


def test_an_amira_zlib_stream_may_lack_its_end(tmp_path, voxels, edit):
    stream = zlib.compressobj()
    unfinished = stream.compress(voxels[0].tobytes()) + stream.flush(zlib.Z_SYNC_FLUSH)
    path = edit(
        save("amira", tmp_path, "fly", voxels[0], (2, 2, 2)), zlib.compress(voxels[0].tobytes()) + b"\n", unfinished
    )
    np.testing.assert_array_equal(read_volume(path).voxels, voxels[:1])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"define Lattice 7 6 5", b"define Markers 10", "no image"),
        (b'"uniform"', b'"stacked"', "uniform"),
        (b"define Lattice 7 6 5", b"define Lattice 7 6 4", "holds more"),
        (b"Parameters {", b"Parameters " + b"a {" * 10_000, "never closed"),
    ],
    ids=["landmarks", "stacked", "too-few-slices", "deep"],
)
def test_amira_files_that_are_refused(old, new, message, tmp_path, voxels, edit, refusal):
    assert refusal(edit(save("amira-raw", tmp_path, "fly", voxels, (2, 2, 2)), old, new), message)


def test_an_early_v3draw_has_sizes_of_two_bytes(tmp_path, voxels):
    header = b"raw_image_stack_by_hpengL" + struct.pack("<h4H", 2, 7, 6, 5, 2)
    (tmp_path / "fly.v3draw").write_bytes(header + voxels.tobytes())
    np.testing.assert_array_equal(read_volume(tmp_path / "fly.v3draw").voxels, voxels)


def packed(folder, width, count, runs):
    (folder / "a.v3dpbd").write_bytes(b"v3d_volume_pkbitdf_encodL" + struct.pack("<h4i", width, count, 1, 1, 1) + runs)
    return folder / "a.v3dpbd"


@pytest.mark.parametrize(
    ("width", "runs", "expected"),
    [
        (1, bytes([1, 9, 200, 37, 0b11_10_01_00, 0b11, 129, 7]), [9, 200, 200, 201, 203, 202, 201, 7, 7]),
        (2, bytes([0, 1, 2, 34, 0b100_111_00, 0b1_0000000, 224, 0, 1]), [513, 517, 514, 515, 256, 256]),
        (2, bytes([0, 100, 0, 81, 0b1000_1111, 184, 0b10000_111, 0b11_000000]), [100, 108, 101, 117, 102]),
    ],
    ids=["one-byte", "two-bytes", "wider-steps"],
)
def test_each_kind_of_run_in_a_v3dpbd(width, runs, expected, tmp_path):
    assert read_volume(packed(tmp_path, width, len(expected), runs)).voxels.ravel().tolist() == expected
