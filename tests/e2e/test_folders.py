"""A watched folder, as its files come, change and go."""

import shutil

import numpy as np
import tifffile

from tests.support.results import ids, names, reasons
from tests.support.servers import eventually
from tests.support.writers import save

KINDS = ["ome-tiff", "nrrd", "nrrd-detached", "amira", "nifti", "h5j", "ome-zarr", "dicom"]


def test_bad_files_are_rejected_with_their_cause_and_hold_up_nothing(stack, empty, folder, fly):
    voxels = tifffile.imread(fly(0))
    (folder / "truncated.tif").write_bytes(fly(0).read_bytes()[:20_000])
    (folder / "text.nrrd").write_text("not an image")
    tifffile.imwrite(folder / "small.tif", voxels[:10, :20, :30])
    tifffile.imwrite(folder / "two.tif", np.stack([voxels, voxels], 1), imagej=True)
    for stray in (".DS_Store", "._0.tif", "warp.log"):
        (folder / stray).write_text("stray")

    done = stack.cli("watch", empty.name, folder, "--wait", status=1)
    assert "4 files were rejected" in done.stderr
    assert empty.info().images.model_dump() == {"searchable": 3, "pending": 0, "rejected": 4, "missing": 0}
    why = reasons(empty)
    assert "30 x 20 x 10" in why["small.tif"]
    assert " x ".join(map(str, voxels.shape[::-1])) in why["small.tif"]
    assert "--channel" in why["two.tif"]

    empty.annotate({"two.tif": {"channel": "1, 2"}})
    shutil.copy(fly(4), folder / "truncated.tif")
    eventually(lambda: len(ids(empty)) == 6)
    assert {"two.tif:c1", "two.tif:c2", "truncated.tif"} < set(ids(empty))
    assert empty.image("two.tif:c2").flags == ["copy"]


def test_a_changed_file_is_a_new_version_and_a_removed_image_stays_away(empty, folder, fly):
    empty.watch(folder)
    empty.wait()
    empty.edit("1.tif", {"line": "kept"})
    empty.remove("2.tif")
    shutil.copy(fly(0, 1), folder / "1.tif")
    shutil.copy(fly(0, 2), folder / "2.tif")
    shutil.copy(fly(1, 1), folder / "3.tif")
    eventually(lambda: len(ids(empty)) == 3)
    eventually(lambda: names(empty.search("0.tif")) == ["1.tif", "3.tif"] and empty.info().settled)
    assert ids(empty) == ["0.tif", "1.tif", "3.tif"]
    assert empty.search("0.tif").hits[0].metadata == {"line": "kept"}


def test_an_emptied_folder_removes_nothing_until_the_operator_says_so(stack, empty, folder, tmp_path):
    empty.watch(folder)
    empty.wait()
    empty.edit("0.tif", {"line": "kept"})
    away = folder.rename(tmp_path / "away")
    eventually(lambda: "mounted" in " ".join(empty.info().problems))
    folder.mkdir()
    eventually(lambda: empty.watches()[0].held_removals == 3)
    assert empty.info().images.searchable == 3

    stack.cli("watches", "confirm", empty.name)
    eventually(lambda: empty.info().images.missing == 3)
    away.replace(folder)
    eventually(lambda: empty.info().images.searchable == 3)
    assert empty.image("0.tif").metadata == {"line": "kept"}


def test_patterns_and_a_loosely_written_table_choose_and_describe_the_files(stack, empty, fly, tmp_path):
    (place := tmp_path / "warped" / "day 1").mkdir(parents=True)
    for name, line in {"R1-m_01.tif": 0, "R1-m_02.tif": 1, "R2-f_02.tif": 2}.items():
        shutil.copy2(fly(line), place / name)
    (table := tmp_path / "flies.csv").write_text("File;Age\nr1-M_02;5\nD:\\warped\\day 1\\R2-f_02.tif;7\nlater.tif;1\n")
    options = [place.parent, "--exclude", "*_01.tif", "--name-pattern", "{line}-{sex}_*.tif", "--metadata", table]

    for command in ("add", "watch"):
        plan = stack.cli(command, empty.name, *options, "--dry-run")
        assert "day 1/R1-m_02.tif" in plan.stdout
        assert "2 files would be indexed" in plan.stderr
    assert empty.files().total == 0

    assert "later.tif" in stack.cli("watch", empty.name, *options, "--wait").stderr
    assert {image.image: image.metadata for image in empty.images().images} == {
        "day 1/R1-m_02.tif": {"line": "R1", "sex": "male", "age": "5"},
        "day 1/R2-f_02.tif": {"line": "R2", "sex": "female", "age": "7"},
    }


def test_one_fly_in_many_formats_gives_the_same_hits(flies, empty, fly, tmp_path):
    voxels, voxel_um = tifffile.imread(fly(0))[None], flies.space().voxel_size_um_zyx
    (place := tmp_path / "formats").mkdir()
    saved = [save(kind, place, f"fly{number}", voxels, voxel_um) for number, kind in enumerate(KINDS)]
    empty.watch(place)
    assert empty.wait().images.searchable == len(KINDS)

    def hits(result):
        return [(hit.image, hit.score) for hit in result.hits]

    expected = hits(flies.search_file(fly(0)))
    for path in saved:
        assert hits(flies.search_file(path)) == expected
        assert hits(flies.search(path.name, from_collection=empty.name)) == expected
        bundle = empty.save_original(path.name, tmp_path / f"{path.name}.tar")
        if path.is_dir():
            assert hits(flies.search_file(bundle)) == expected


def test_a_zarr_folder_that_was_indexed_half_copied_is_indexed_again(empty, fly, tmp_path):
    (place := tmp_path / "warped").mkdir()
    voxels = tifffile.imread(fly(0))[None]
    half = save("ome-zarr-0.4", place, "half", voxels, empty.space().voxel_size_um_zyx, chunks=(1, 1, 8, 256, 256))
    shutil.copytree(half, place / "whole.zarr")
    chunk = half / "0/0.0.1.0.0"
    on_its_way = chunk.rename(f"{chunk}.partial")
    empty.watch(place)
    empty.wait()
    assert "copy" not in empty.image(half.name).flags
    on_its_way.rename(chunk)
    eventually(lambda: "copy" in empty.image(half.name).flags + empty.image("whole.zarr").flags)


def test_a_dry_run_takes_the_channel_from_the_name_pattern(stack, empty, fly, tmp_path):
    (place := tmp_path / "warped").mkdir()
    voxels = tifffile.imread(fly(0))
    tifffile.imwrite(place / "R1-ch2.tif", np.stack([voxels, voxels], 1), imagej=True)
    for command in ("add", "watch"):
        plan = stack.cli(command, empty.name, place, "--name-pattern", "{line}-ch{channel}.tif", "--dry-run")
        assert "and 0 rejected" in plan.stderr
