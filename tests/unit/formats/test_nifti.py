import gzip

import nibabel
import numpy as np

from brainseek.imaging.formats import read_header, read_volume
from tests.support.writers import save


def test_scaled_voxels_after_an_extension(tmp_path, voxels):
    image = nibabel.Nifti1Image(voxels[0].T / 4 - 10, np.eye(4), dtype=np.int16)
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"registered"))
    nibabel.save(image, path := tmp_path / "a.nii.gz")
    np.testing.assert_array_equal(read_volume(path).voxels[0], nibabel.load(path).get_fdata().T)


def test_colours_and_vectors_are_channels(tmp_path, voxels):
    colours = np.random.default_rng(0).integers(0, 256, (5, 6, 7, 3), np.uint8)
    records = colours.view([("R", "u1"), ("G", "u1"), ("B", "u1")])[..., 0]
    nibabel.save(nibabel.Nifti1Image(records.T, np.eye(4)), path := tmp_path / "a.nii")
    np.testing.assert_array_equal(read_volume(path).voxels, np.moveaxis(colours, -1, 0))
    nibabel.save(nibabel.Nifti1Image(voxels[:, None].T, np.eye(4)), path)
    np.testing.assert_array_equal(read_volume(path).voxels, voxels)


def test_units(tmp_path, voxels):
    assert read_header(save("nifti", tmp_path, "a", voxels, (3, 2, 1), unit="mm")).voxel_size_um_zyx == (3e3, 2e3, 1e3)
    assert read_header(save("nifti", tmp_path, "a", voxels, (3, 2, 1), unit="unknown")).voxel_size_um_zyx is None


def test_a_flip_that_only_the_quaternion_gives(tmp_path, voxels):
    image = nibabel.Nifti1Image(voxels[0].T, None)
    image.set_qform(np.diag([-2, 2, 2, 1]), code=1)
    nibabel.save(image, path := tmp_path / "a.nii")
    np.testing.assert_allclose(read_header(path).directions, np.diag([1, 1, -1]))


def test_another_format_in_gzip_is_to_be_unpacked(tmp_path, refusal):
    (tmp_path / "a.nrrd.gz").write_bytes(gzip.compress(b"NRRD0004\n"))
    assert refusal(tmp_path / "a.nrrd.gz", "unpack it") == "unsupported"
