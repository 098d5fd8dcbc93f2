"""Generations come and go, and the images stay right."""

import os
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest
import tifffile

from brainseek.errors import NotFoundError
from tests.support.results import names
from tests.support.servers import eventually


def stored_signal(stack, collection, image):
    with closing(sqlite3.connect(stack.home / "catalog.sqlite")) as catalog:
        found = "SELECT folder FROM images JOIN collections c ON c.id = collection_id WHERE c.name = ? AND sample = ?"
        [(folder,)] = catalog.execute(found, [collection.name, image])
    return stack.home / "objects" / folder / "signal.npz"


@contextmanager
def refit_held_at(collection, description):
    """Starts a refit, and holds it where it reads this description, by putting a pipe in its place."""
    aside = description.rename(description.with_name("aside"))
    os.mkfifo(description)
    job = collection.refit()
    with description.open("wb") as pipe:
        aside.replace(description)
        yield job
        pipe.write(description.read_bytes())


def test_images_added_replaced_and_removed_during_a_refit_are_right_afterwards(stack, empty, fly):
    for line in range(6):
        empty.add_file(fly(line), id=f"line{line}")
    empty.add_file(fly(0, 1), id="goes")
    empty.wait()
    before = empty.search("line0").generation

    with refit_held_at(empty, stored_signal(stack, empty, "line0")) as job:
        empty.add_file(fly(1, 1), id="comes")
        empty.add_file(fly(2, 1), id="line5", replace=True)
        empty.remove("goes")
        eventually(lambda: empty.info().images.pending == 0)
        during = empty.search("line1")
        assert (during.generation, names(during)[0], empty.job(job.id).state) == (before, "comes", "running")

    empty.wait_for(job)
    assert empty.search("line0").generation != before
    for method in ("pattern", "mip-pca"):
        found = names(empty.search("line0", method=method))
        assert sorted(found) == ["comes", "line1", "line2", "line3", "line4", "line5"]
    assert names(empty.search("line2"))[0] == "line5"


def test_a_refit_reads_no_original_and_a_rollback_keeps_later_images(stack, empty, folder, fly):
    for path in folder.iterdir():
        empty.register(str(path))
    empty.wait()
    shutil.rmtree(folder)
    first = empty.search("0.tif").generation
    stack.cli("refit", empty.name, "--wait")
    assert empty.search("0.tif").generation != first
    empty.add_file(fly(0, 1), id="later")
    empty.remove("1.tif")
    empty.wait()

    stack.cli("model", "rollback", empty.name, first[:8])
    result = empty.search("0.tif")
    assert (result.generation, names(result)) == (first, ["later", "2.tif"])
    with pytest.raises(NotFoundError, match="model list"):
        empty.roll_back("no such")


def test_a_lost_description_is_made_again(stack, empty, folder):
    empty.add(folder)
    empty.wait()
    stored_signal(stack, empty, "1.tif").write_bytes(b"damaged")
    empty.wait_for(empty.refit())
    assert empty.wait().images.searchable == 3
    assert "1.tif" in names(empty.search("0.tif"))


def test_searches_go_on_while_a_change_of_methods_is_reindexed(stack, screen, folder):
    collection = stack.new_collection(screen, methods=["mip-pca"])
    collection.add(folder)
    collection.wait()
    collection.change(methods=["pattern", "mip-pca"])

    def reindexed():
        assert len(collection.search("0.tif", method="mip-pca").hits) == 2
        return collection.info().settled

    eventually(reindexed)
    result = collection.search("0.tif")
    assert (result.method, len(result.hits)) == ("pattern", 2)


def test_a_clearly_worse_refit_is_kept_back_and_reported(stack, screen, fly, tmp_path):
    collection = stack.new_collection(screen, methods=["mip-pca"])
    for path in (fly(line, replicate) for line in range(4) for replicate in range(3)):
        tifffile.imwrite(tmp_path / path.name, voxels := tifffile.imread(path).astype("u2") + 10)
    tifffile.imwrite(tmp_path / "blank.tif", voxels.clip(max=1))  # by its scale, every fly is all white
    collection.add(tmp_path, table=screen / "metadata.csv")
    collection.wait()
    [good] = collection.wait_for(collection.refit()).result["generations"]
    with closing(sqlite3.connect(stack.home / "catalog.sqlite", timeout=60, isolation_level=None)) as catalog:
        only_the_blank_trains = """UPDATE images SET flags = iif(name = 'blank.tif', '[]', '["overstained"]')"""
        mine = "collection_id = (SELECT id FROM collections WHERE name = ?)"
        catalog.execute(f"{only_the_blank_trains} WHERE {mine}", [collection.name])

    collection.wait_for(collection.refit())
    held = collection.generations()[0]
    assert (held.state, held.trained_on) == ("held", 1)
    assert collection.search("SIM000_0.tif").generation == good
    assert "kept back" in " ".join(collection.wait().problems)
    collection.wait_for(collection.roll_back(held.id))
    assert collection.search("SIM000_0.tif").generation == held.id
