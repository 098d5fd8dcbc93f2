"""Volumes without an atlas, and fly brains by texture, through the real services."""

import csv
import io
import json

import nibabel
import numpy as np
import pytest
from scipy import ndimage

from brainseek.errors import InputError, NotFoundError
from tests.support.writers import save

GRAINS = {"fine": 0.7, "coarse": 2.0}
MM = (1000.0, 1000.0, 1000.0)


def grains(kind, seed, shape):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(shape), GRAINS[kind])
    return (2000 + 600 * smooth / smooth.std()).clip(500, 3500).astype(np.uint16)


def layered(layer, seed, depth):
    voxels = grains("coarse", seed, (depth, 64, 64))
    voxels[layer - 1 : layer + 2] = grains("fine", seed, (3, 64, 64))
    return voxels


def kinds_of(result):
    return [hit.metadata["grain"] for hit in result.hits]


@pytest.fixture(scope="module")
def volumes(stack, tmp_path_factory):
    """Three volumes of each grain, which all differ in size, in three formats."""
    folder, collection = tmp_path_factory.mktemp("volumes"), stack.new_collection(methods=["cooccurrence"])
    for seed, kind in enumerate([*GRAINS] * 3):
        voxels = grains(kind, seed, (30 + 3 * seed, 44 - 2 * seed, 36))
        path = save(["nifti", "nrrd", "dicom"][seed % 3], folder, kind + str(seed), voxels, MM)
        collection.add_file(path, id=f"{kind}{seed // 2}", metadata={"grain": kind})
    assert collection.wait().images.searchable == 6
    return collection


@pytest.fixture(scope="module")
def layers(stack, tmp_path_factory):
    """In "a" the layer is at 5 mm, and in "b" at 12 mm."""
    folder, collection = tmp_path_factory.mktemp("layers"), stack.new_collection(methods=["cooccurrence"])
    for name, layer in ("a", 5), ("b", 12):
        collection.add_file(save("nifti", folder, name, layered(layer, layer, 2 * layer + 6), MM), id=name)
    collection.wait()
    return collection


def test_volumes_of_differing_size_and_format_are_found_by_their_texture(volumes):
    result = volumes.search("fine0")
    assert kinds_of(result) == ["fine"] * 2 + ["coarse"] * 3
    assert result.notes == []


def test_further_examples_and_feedback_move_the_hits(volumes):
    def lead_of_coarse(**options):
        scores = {hit.image: hit.score for hit in volumes.search("fine0", **options).hits}
        return scores["coarse2"] - scores["fine2"]

    assert lead_of_coarse(unlike=["coarse0"]) < lead_of_coarse() < lead_of_coarse(like=["coarse0", "coarse1"])


def test_a_box_of_an_upload_is_searched_by_its_own_texture(stack, volumes, tmp_path):
    halves = np.concatenate([grains(kind, 9, (36, 36, 36)) for kind in GRAINS], axis=2)
    path = save("nifti", tmp_path, "halves", halves, MM)
    assert kinds_of(volumes.search_file(path, box=((0, 0, 0), (35_000, 1e5, 1e5))))[:3] == ["fine"] * 3
    done = stack.cli("search", volumes.name, path, "--box", "36000,0,0 99000,99000,99000", "--format", "json")
    assert [hit["metadata"]["grain"] for hit in json.loads(done.stdout)["hits"][:3]] == ["coarse"] * 3


def test_a_plane_is_located_in_an_indexed_image_and_in_an_upload(layers, tmp_path):
    found = layers.locate("b", [("a", 5000)])
    assert (found.position_um, found.distance, found.thickness_um) == (12_000, min(found.distances), 3000)
    assert found.positions_um == list(range(1000, 29_000, 1000))

    target = save("nrrd", tmp_path, "turned", np.stack([layered(4, 0, 20).T, layered(15, 1, 20).T]), MM)
    example = save("nrrd", tmp_path, "example", np.stack([layered(3, 2, 12).T, layered(8, 3, 12).T]), MM)
    assert layers.locate(target, [(example, 8000)], axis="x", channel=2).position_um == 15_000


def test_the_command_takes_files_ids_and_units(stack, layers, tmp_path):
    target = save("dicom", tmp_path, "series", layered(17, 0, 22), MM)
    words = "locate", layers.name, target, "--example", "a", "5mm", "--example", "b", "12000um"
    assert stack.cli(*words).stdout.endswith("The plane is at z = 17 mm.\n")
    curve = list(csv.DictReader(io.StringIO(stack.cli(*words, "--thickness", "5mm", "--format", "csv").stdout)))
    assert len(curve) == 18
    assert "no length with a unit" in stack.cli("locate", layers.name, "b", "--example", "a", "5", status=2).stderr


def test_what_cannot_be_located_is_refused_with_its_cause(stack, layers):
    with pytest.raises(NotFoundError, match="no image"):
        layers.locate("b", [("c", 0)])
    with pytest.raises(InputError, match="reaches from z = 0 to 15000"):
        layers.locate("b", [("a", -9000)])
    with pytest.raises(InputError, match="cooccurrence"):
        stack.new_collection(methods=["gift"]).locate("b", [("a", 0)])
    no_target = stack.http.post(f"/v1{layers.path}/locate", json={"examples": [{"image": "a", "position_um": 0}]})
    assert no_target.status_code == 422
    assert 'either "image" or "upload"' in no_target.json()["detail"]


def test_it_can_be_switched_on_for_the_neuropils_of_a_fly_collection(empty, fly):
    empty.add([fly(line, replicate) for line in range(3) for replicate in range(2)])
    empty.wait()
    empty.change(methods=["pattern", "cooccurrence"])
    empty.wait()
    staining = empty.image(fly(0).name).staining
    regions = sorted(staining, key=staining.get)[-4:]
    best = empty.search(fly(0).name, method="cooccurrence", regions=regions).hits[0]
    assert best.image == fly(0, 1).name
    assert best.regions.keys() & regions


@pytest.fixture(scope="module")
def brains(stack, reference_data):
    collection = stack.new_collection(methods=["cooccurrence"])
    for person in csv.DictReader((reference_data / "mri/participants.csv").read_text().splitlines()):
        fields = {"sex": person["Sex"], "age_group": "under 30" if float(person["Age"]) < 30 else "30 and over"}
        collection.add_file(*reference_data.glob(f"mri/volumes/{person['MRID']}*"), id=person["MRID"], metadata=fields)
    assert collection.wait().images.searchable == 10
    return collection


def test_the_commissural_plane_is_found_in_a_cropped_real_brain(brains, reference_data, tmp_path):
    first, *_ = sorted(reference_data.glob("mri/volumes/*"))
    nibabel.save(nibabel.load(first).slicer[:, :, 11:-7], target := tmp_path / "cropped.nii.gz")
    examples = [(it.image, 0) for it in brains.images().images if not first.name.startswith(it.image)]
    assert abs(brains.locate(target, examples).position_um) <= 4000


@pytest.mark.parametrize(("field", "sizes"), [("sex", [3, 7]), ("age_group", [5, 5])])
def test_retrieval_of_real_brains_is_evaluated(stack, brains, tmp_path, field, sizes):
    """Ten subjects are too few for a claim, so this checks the protocol and no score."""
    stack.cli("evaluate", brains.name, "--field", field, "--out", tmp_path / "report")
    scores = json.loads((tmp_path / "report.json").read_text())["scores"]
    assert sorted(rounds["plain"]["queries"] for rounds in scores["classes"].values()) == sizes
    assert scores["measures"].keys() == {"plain", "feedback"}
