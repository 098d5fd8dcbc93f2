import gzip

import numpy as np
import pytest

from brainseek.imaging.formats import read_header, read_volume
from brainseek.imaging.formats.filesets import named_files


def header(*fields, sizes="7 6 5", encoding="raw", endian="little"):
    shape = [f"dimension: {len(sizes.split())}", f"sizes: {sizes}"]
    lines = ["NRRD0004", "type: unsigned short", *shape, f"endian: {endian}", f"encoding: {encoding}", *fields]
    return "\n".join([*lines, "", ""]).encode()


def test_the_micro_sign_is_not_dropped(tmp_path):
    (path := tmp_path / "a.nrrd").write_bytes(header("spacings: 0.5 0.5 2", 'units: "µm" "µm" "µm"'))
    assert read_header(path).voxel_size_um_zyx == (2, 0.5, 0.5)


def test_big_endian_voxels_in_several_gzip_members(tmp_path, voxels):
    members = b"".join(gzip.compress(plane.astype(">u2").tobytes()) for plane in voxels[0])
    (path := tmp_path / "a.nrrd").write_bytes(header(encoding="gzip", endian="big") + members)
    np.testing.assert_array_equal(read_volume(path).voxels, voxels[:1], strict=True)


def test_channels_may_be_the_fastest_axis(tmp_path, voxels):
    text = header("space dimension: 3", "space directions: none (1,0,0) (0,1,0) (0,0,1)", sizes="2 7 6 5")
    (path := tmp_path / "a.nrrd").write_bytes(text + np.moveaxis(voxels, 0, -1).tobytes())
    np.testing.assert_array_equal(read_volume(path).voxels, voxels)


@pytest.mark.parametrize(
    "naming", ["data file: s%02d.raw 0 4 1", "data file: LIST\ns00.raw\ns01.raw\ns02.raw\ns03.raw\ns04.raw"]
)
def test_a_detached_header_may_name_a_file_for_each_slice(naming, tmp_path, voxels, refusal):
    (path := tmp_path / "a.nhdr").write_bytes(header(naming))
    assert refusal(path, "s00.raw") == "missing-part"
    for name, plane in zip(named_files(path), voxels[0], strict=True):
        plane.tofile(tmp_path / name)
    np.testing.assert_array_equal(read_volume(path).voxels, voxels[:1])


def test_a_detached_header_as_notepad_saves_it(tmp_path, voxels):
    text = header("data file: a.raw ", "", "spacings: 1 2 3").replace(b"\n", b"\r\n")
    (path := tmp_path / "a.nhdr").write_bytes(b"\xef\xbb\xbf" + text)
    voxels[0].tofile(tmp_path / "a.raw")
    np.testing.assert_array_equal(read_volume(path).voxels, voxels[:1])
    assert read_header(path).spacing_zyx == (3, 2, 1)


@pytest.mark.parametrize("name", ["../other.raw", "..\\other.raw", "{outside}", "link.raw"])
def test_a_data_file_cannot_be_outside_the_folder(name, tmp_path, voxels, refusal):
    voxels[0].tofile(outside := tmp_path / "other.raw")
    (folder := tmp_path / "watched").mkdir()
    (folder / "link.raw").symlink_to(outside)
    (folder / "a.nhdr").write_bytes(header(f"data file: {name.format(outside=outside)}"))
    assert refusal(folder / "a.nhdr") == "outside-folder"
