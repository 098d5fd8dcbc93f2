import h5py
import numpy as np
import pytest

from brainseek.imaging.formats import read_header
from tests.support.writers import save


@pytest.fixture
def path(tmp_path, voxels):
    return save("h5j", tmp_path, "fly", voxels, (1, 0.5, 0.5), channel_spec="sr")


def test_the_channel_spec_marks_the_reference(path):
    assert read_header(path).reference_channel == 2


@pytest.mark.parametrize(("name", "size"), [("frames", 4), ("frames", 6), ("width", 2000)])
def test_videos_must_be_of_the_stated_size(name, size, path, refusal):
    with h5py.File(path, "r+") as store:
        store["Channels"].attrs[name] = [size]
    assert refusal(path, "unlike its header") == "unreadable"


def test_a_channel_cannot_lie_in_another_file(path, refusal):
    with h5py.File(path, "r+") as store:
        store["Channels/Channel_2"] = h5py.ExternalLink("../other.h5j", "/Channels/Channel_0")
    assert refusal(path) == "outside-folder"


def test_a_channel_must_be_a_video(path, refusal):
    with h5py.File(path, "r+") as store:
        store["Channels/Channel_2"] = np.frombuffer(b"ffconcat version 1.0\nfile other.mp4\n", np.uint8)
    assert refusal(path, "cannot be decoded") == "unreadable"


def test_other_hdf5_files_are_refused(tmp_path, voxels, refusal):
    with h5py.File(tmp_path / "a.h5", "w") as store:
        store["volume"] = voxels
    assert refusal(tmp_path / "a.h5", "no H5J image") == "unsupported"
