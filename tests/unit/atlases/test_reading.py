import json

import numpy as np
import pytest
import tifffile

from brainseek.errors import InputError
from brainseek.imaging.atlases import block_space, read_atlas
from brainseek.imaging.grid import Grid
from tests.support.writers import save

VOXEL_UM = (4.0, 2.0, 2.0)
NAMES = "id,name\n2,AL_R\n5,AL_L\n9,FB\n"


def labels_of(values=(2, 5, 9)):
    labels = np.zeros((6, 8, 12), np.uint8)
    labels[1:5, 2:6, :3], labels[1:5, 2:6, 9:], labels[1:5, 2:6, 5:7] = values
    return labels


def assert_regions(space, expected):
    """`expected` gives each name the value in `labels_of()` whose voxels it stands for."""
    for name, values in expected.items():
        np.testing.assert_array_equal(
            np.isin(space.labels, np.add(space.select([name]), 1)), np.isin(labels_of(), values)
        )


@pytest.fixture
def read(tmp_path):
    def read_with(text, name="names.csv", kind="nrrd", labels=None):
        (tmp_path / name).write_text(text, "utf-8")
        path = save(kind, tmp_path, "atlas", labels_of() if labels is None else labels, VOXEL_UM)
        return read_atlas(path, tmp_path / name, space_name=None)

    return read_with


@pytest.mark.parametrize("kind", ["imagej", "nrrd", "amira-rle", "nifti", "ome-zarr", "dicom"])
def test_labels_in_any_format(kind, read):
    space, warnings = read(NAMES, kind=kind)
    assert (space.name, space.grid, warnings) == ("atlas", Grid((6, 8, 12), VOXEL_UM), [])
    assert_regions(space, {"AL_R": 2, "AL": [2, 5], "FB": 9, "RIND": 0})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "2;AL_R\n5;AL_L\n9;FB\n"),
        ("a.csv", "\ufeffNeuropils\n\nRow,Label,Region\n1,2.0,AL_R\n2,5.0,AL_L\n3,9.0,FB\n"),
        ("a.csv", "colour,name,id\nred,AL_R,2\nblue,AL_L,5\ngreen,FB,9\n"),
        ("a.csv", "id,name,side\n2,AL,right\n5,AL,left\n9,FB,\n"),
        (
            "a.tsv",
            "FBbt\tName\tStack id\tmask\nFBbt:1\tant. lobe\t2\tAL_R\nFBbt:2\tant. lobe\t5\tAL_L\nFBbt:3\tfan\t9\tFB\n",
        ),
        ("a.json", '{"2": "AL_R", "5": "AL_L", "9": "FB"}'),
        ("a.json", '{"AL_R": 2, "AL_L": 5, "FB": 9}'),
        ("a.json", '{"regions": [{"id": 2, "name": "AL_R"}, {"id": 5, "name": "AL_L"}, {"id": 9, "name": "FB"}]}'),
        (
            "a.txt",
            '# ITK-SnAP\n0 0 0 0 0 0 0 "Clear Label"\n2 9 0 0 1 1 1 "AL_R"\n5 0 9 0 1 1 1 "AL_L"\n9 0 0 9 1 1 1 "FB"',
        ),
    ],
)
def test_names_in_any_form(name, text, read):
    space, warnings = read(text, name)
    assert_regions(space, {"AL_R": 2, "AL_L": 5, "FB": 9})
    assert warnings == []


def test_a_label_with_no_name_and_a_name_with_no_label_are_reported(read):
    space, (nameless, absent) = read("id,name\n2,AL_R\n5,AL_L\n7,EB\n")
    assert_regions(space, {"LABEL9": 9})
    assert nameless.endswith(": 9.")
    assert absent.endswith(": EB (7).")


def test_what_is_no_atlas_is_refused(read):
    with pytest.raises(InputError, match="two names"):
        read(NAMES + "9,EB\n")
    with pytest.raises(InputError, match="interpolated"):
        read(NAMES, labels=labels_of() / np.float32(2))
    with pytest.raises(InputError, match="voxel size"):
        read(NAMES, kind="v3draw")


def read_materials(folder, ids, values):
    entries = zip(("Exterior", "AL_R", "AL_L", "FB"), ids, strict=True)
    materials = "\n".join(f"{name} {{ Color 1 0 0{f', Id {id}' * (id is not None)} }}" for name, id in entries)
    path = save("amira-rle", folder, "atlas", labels_of(values), VOXEL_UM, parameters=f"Materials {{ {materials} }}")
    return read_atlas(path, None, space_name=None)


@pytest.mark.parametrize(
    ("ids", "values"),
    [((None,) * 4, (1, 2, 3)), ((1, 2, 3, 4), (1, 2, 3)), ((None, 2, 3, 7), (1, 2, 3)), ((0, 2, 5, 9), (2, 5, 9))],
)
def test_amira_materials_count_by_order_or_by_id(ids, values, tmp_path):
    space, warnings = read_materials(tmp_path, ids, values)
    assert_regions(space, {"AL_R": 2, "AL_L": 5, "FB": 9})
    assert warnings == []


def test_materials_that_can_be_read_in_two_ways_are_refused(tmp_path):
    with pytest.raises(InputError, match="--names"):
        read_materials(tmp_path, (0, 2, 1, 3), (1, 2, 3))


def test_masks_may_overlap(tmp_path):
    masks = {"AL_R": 2, "AL_L": 5, "right": [2, 9], "both lobes": [2, 5], "unused": 7}
    for name, values in masks.items():
        save("nrrd", tmp_path, name, np.isin(labels_of(), values) * np.uint8(255), VOXEL_UM)
    (tmp_path / ".DS_Store").write_text("-")
    space, warnings = read_atlas(tmp_path, None, space_name="lab")
    del masks["unused"]
    assert_regions(space, masks)
    assert warnings == ["These masks are empty, and are left out: unused."]


def test_a_brainglobe_atlas_has_its_parents_as_groups(tmp_path):
    tifffile.imwrite(tmp_path / "annotation.tiff", labels_of().astype(np.uint32) * 100_000)
    paths = {"root": [1], "lobes": [1, 3], "AL_R": [1, 3, 200_000], "AL_L": [1, 3, 500_000], "FB": [1, 900_000]}
    structures = [{"acronym": a, "name": f"the {a}", "id": p[-1], "structure_id_path": p} for a, p in paths.items()]
    (tmp_path / "structures.json").write_text(json.dumps(structures))
    (tmp_path / "metadata.json").write_text(json.dumps({"resolution": VOXEL_UM}))
    space, warnings = read_atlas(tmp_path, None, space_name="lab")
    assert_regions(space, {"root": [2, 5, 9], "lobes": [2, 5], "the FB": 9})
    assert (space.grid.voxel_um, warnings) == (VOXEL_UM, [])


def test_blocks_fill_a_template_in_mirrored_pairs():
    space = block_space("lab", Grid((22, 50, 100), (6.0, 6.0, 6.0)))
    assert np.unique(space.labels).tolist() == list(range(1, len(space.regions) + 1))
    np.testing.assert_array_equal(np.take(space.partners, space.labels - 1), space.labels[..., ::-1] - 1)


def test_jfrc2(reference_data):
    space, warnings = read_atlas(
        reference_data / "jfrc2/labels.nrrd", reference_data / "jfrc2/names.tsv", space_name="JFRC2"
    )
    assert (len(space.regions), space.regions[0].name, warnings) == (76, "AME_R", [])
    assert space.grid.voxel_um == pytest.approx((0.6221,) * 3, rel=1e-3)
