"""2D case images through the real services."""

import json

import numpy as np
import pytest
from PIL import Image

from brainseek.errors import InputError
from tests.support.writers import save

KINDS = "upright", "level", "red"


def picture(kind, seed, shape):
    """Stripes from 0 to 1, with noise."""
    y, x = np.indices(shape) / np.reshape(shape, (2, 1, 1))
    noise = np.random.default_rng(seed).random(shape)
    return 0.4 + 0.4 * np.sin(150 * (y if kind == "level" else x)) + 0.2 * noise


def save_png(path, levels, red=False):
    pixels = (255 * levels).astype(np.uint8)
    Image.fromarray(np.dstack([pixels, pixels // 4, pixels // 4]) if red else pixels).save(path)
    return path


def save_dicom(folder, name, pixels):
    return next(save("dicom", folder, name, pixels.astype(np.uint16)[None], (1000, 500, 500)).iterdir())


def kinds_of(result):
    return [hit.metadata["kind"] for hit in result.hits]


@pytest.fixture(scope="module")
def cases(stack, tmp_path_factory):
    """Four images of each kind, which all differ in size."""
    folder, collection = tmp_path_factory.mktemp("cases"), stack.new_collection(methods=["gift"])
    for seed, kind in enumerate(KINDS * 4):
        name = f"{kind}{seed // 3}"
        path = save_png(folder / f"{name}.png", picture(kind, seed, (200 + 9 * seed, 300 - 7 * seed)), kind == "red")
        collection.add_file(path, id=name, metadata={"kind": kind})
    assert collection.wait().images.searchable == 12
    collection.wait_for(collection.refit())
    return collection


@pytest.mark.parametrize("kind", KINDS)
def test_images_of_differing_size_are_found_by_colour_and_texture(cases, kind):
    assert kinds_of(cases.search(f"{kind}0"))[:3] == [kind] * 3


def test_feedback_moves_the_images_that_were_not_judged(stack, cases):
    assert kinds_of(cases.search("upright0", like=["level0", "level1"], unlike=["upright1"]))[0] == "level"
    done = stack.cli("search", cases.name, "upright0", "--like", "red0", "--unlike", "upright1", "--format", "json")
    assert json.loads(done.stdout)["hits"][0]["metadata"]["kind"] == "red"


def test_an_upload_or_a_box_of_it_is_a_query(cases, tmp_path):
    path = save_png(tmp_path / "both.png", np.hstack([picture(kind, 20, (240, 240)) for kind in KINDS[:2]]))
    assert kinds_of(cases.search_file(path, box=((0, 0, 0), (239, 239, 0))))[:4] == ["upright"] * 4
    assert kinds_of(cases.search_file(path, box=((240, 0, 0), (479, 239, 0))))[:4] == ["level"] * 4
    deep = save_dicom(tmp_path, "deep", 4095 * picture("level", 21, (180, 260)))
    assert kinds_of(cases.search_file(deep))[:4] == ["level"] * 4


def test_dicom_images_that_differ_only_below_eight_bits_are_told_apart(stack, tmp_path):
    collection = stack.new_collection(methods=["gift"])
    for seed, kind in enumerate(KINDS[:2] * 2):
        pixels = 256 * 120 + 200 * picture(kind, seed, (220, 220))
        pixels[0, 0] = 65_535
        collection.add_file(save_dicom(tmp_path, str(seed), pixels), id=str(seed), metadata={"kind": kind})
    collection.wait()
    collection.wait_for(collection.refit())
    twin, other, _ = collection.search("0").hits
    assert twin.image == "2"
    assert twin.score > other.score + 0.1


def test_volumes_are_refused(stack, screen, cases, fly):
    with pytest.raises(InputError, match="2D images"):
        cases.search_file(fly(0))
    with pytest.raises(InputError, match="2D images"):
        stack.new_collection(screen, methods=["gift"])


def test_the_papers_protocol_is_run_by_evaluate(cases):
    measures = cases.evaluate(field="kind").measures
    assert measures["plain"]["r_precision"] == measures["feedback"]["r_precision"] == 1
    assert measures["feedback"]["precision_at_20"] == pytest.approx(3 / 20)
