"""Uploaded copies, and who may have an id."""

import shutil

import pytest

from brainseek.errors import ConflictError, InputError
from tests.support.results import ids, names


def test_the_same_bytes_change_nothing_and_other_bytes_need_replace(stack, empty, folder, fly, tmp_path):
    stack.cli("add", empty.name, folder, "--wait")
    version = empty.image("0.tif").version
    stack.cli("add", empty.name, folder, "--wait")
    assert empty.image("0.tif").version == version

    shutil.copy(fly(1, 1), folder / "0.tif")
    assert "--replace" in stack.cli("add", empty.name, folder / "0.tif", "--wait", status=1).stderr
    assert empty.save_original("0.tif", tmp_path / "back").read_bytes() == fly(0).read_bytes()

    stack.cli("add", empty.name, folder / "0.tif", "--replace", "--wait")
    shutil.rmtree(folder)
    assert names(empty.search("1.tif"))[0] == "0.tif"
    assert empty.save_original("0.tif", tmp_path / "back").read_bytes() == fly(1, 1).read_bytes()


def test_of_two_files_that_race_for_an_id_the_second_is_refused(empty, fly):
    empty.add_file(fly(0), id="fly")
    with pytest.raises(ConflictError, match="--replace"):
        empty.add_file(fly(1), id="fly")


def test_a_removed_image_comes_back_when_it_is_added_again(empty, fly):
    for _ in range(2):
        empty.add([fly(0), fly(1)])
        assert empty.wait().images.searchable == 2
        empty.remove(fly(0).name)
        assert ids(empty) == [fly(1).name]
        assert names(empty.search(fly(1).name)) == []


def test_a_watched_file_does_not_take_the_id_of_an_added_one(empty, folder, fly):
    empty.add_file(fly(7), id="0.tif")
    empty.add_file(folder / "1.tif")
    empty.wait()
    empty.watch(folder)
    empty.wait()
    assert [(file.id, file.cause) for file in empty.files("rejected").files] == [("0.tif", "id-clash")]
    assert ids(empty) == ["0.tif", "1.tif", "2.tif"]


@pytest.mark.parametrize("name", ["../up", "/absolute", "a//b", "x" * 600])
def test_an_id_is_a_plain_relative_path(empty, fly, name):
    with pytest.raises(InputError, match="id"):
        empty.add_file(fly(0), id=name)
