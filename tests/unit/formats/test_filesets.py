import shutil
import subprocess
import sys

import numpy as np
import pytest

from brainseek.imaging.formats import read_volume
from brainseek.imaging.formats.filesets import find_images, named_files, stands_alone
from tests.support.writers import WRITERS, save


def test_stray_files_are_passed_over():
    strays = [".DS_Store", "._x.tif", "a/._y.nrrd", "__MACOSX/x.tif", "run.log", "Thumbs.db", "x.tif.part", "x.hdr"]
    images = ["Fliege é+1 %20#.TIF", "a/b c/x.nii.gz", "top.dcm"]
    assert [found.name for found in find_images(strays + images)] == images


@pytest.mark.parametrize("kind", WRITERS)
def test_an_image_can_be_read_from_a_copy_of_its_listed_parts(kind, tmp_path, voxels):
    (folder := tmp_path / "watched" / "batch 1").mkdir(parents=True)
    path = save(kind, folder, "fly", voxels[0], (1, 1, 1))
    (found,) = find_images(file.relative_to(folder.parent).as_posix() for file in folder.rglob("*") if file.is_file())
    assert found.name == f"batch 1/{path.name}"
    assert {f"batch 1/{name}" for name in named_files(path)} <= set(found.parts)
    for part in found.parts:
        (tmp_path / part).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder.parent / part, tmp_path / part)
    np.testing.assert_array_equal(read_volume(tmp_path / found.name).voxels, voxels[:1])


def test_slices_and_chunks_do_not_stand_alone():
    names = ["a/fly.tif", "fly.nhdr", "a/1.dcm", "a/IM0001", "x.zarr/0/0.0", "x.zarr/a.png", "._fly.tif", "run.log"]
    assert list(filter(stands_alone, names)) == ["a/fly.tif", "fly.nhdr"]


def test_clients_can_list_files_and_read_tables_without_numpy():
    code = "import sys, brainseek.metadata, brainseek.imaging.formats.filesets; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
