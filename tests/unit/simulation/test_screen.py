import csv
import io

import nrrd
import numpy as np
import pytest
import tifffile
from scipy import ndimage

from brainseek.simulation import Screen, simulated_space, write_screen


@pytest.fixture(scope="module")
def screen():
    return Screen(simulated_space(5.0), seed=3)


def share_stained(screen, fly, points_um):
    near_signal = ndimage.maximum_filter(fly, 3) > 60
    return near_signal[tuple(screen.space.grid.indices(points_um).T)].mean()


@pytest.mark.parametrize("voxel_um", [2.5, 7.0, 10.0])
def test_every_neuropil_has_voxels_and_its_twin_is_its_mirror_image(voxel_um):
    space = simulated_space(voxel_um)
    assert np.unique(space.labels).tolist() == list(range(len(space.regions) + 1))
    twins = np.array([0, *np.add(space.partners, 1)])
    assert (twins[space.labels[..., ::-1]] == space.labels).mean() > 0.995


def test_the_right_side_lies_at_low_x(screen):
    (medulla,) = screen.space.select(["ME_R"])
    assert np.nonzero(screen.space.labels == medulla + 1)[2].max() < screen.space.grid.shape[2] / 4


def test_a_fly_does_not_depend_on_what_was_drawn_before(screen):
    screen.fly(0, 0)
    assert np.array_equal(screen.fly(4, 1), Screen(screen.space, seed=3).fly(4, 1))
    assert not np.array_equal(screen.fly(4, 1), Screen(screen.space, seed=4).fly(4, 1))


def test_flies_of_a_line_differ_but_resemble_each_other_most(screen):
    flies = [ndimage.maximum_filter(screen.fly(*key), 2).ravel() > 60 for key in [(1, 0), (1, 1), (2, 0), (7, 0)]]
    _, replicate, neighbour, stranger = np.corrcoef(flies)[0]
    assert 0.99 > replicate > neighbour > stranger


def test_a_skeleton_lies_on_its_lines_staining_and_a_one_sided_type_has_no_twin(screen):
    cell_type = screen.types_of(1)[0]
    swc = np.loadtxt(io.StringIO(screen.skeleton(cell_type)))
    assert swc[0, 6] == -1
    assert ((swc[1:, 6] >= 1) & (swc[1:, 6] < swc[1:, 0])).all()
    assert share_stained(screen, screen.fly(1, 0), swc[:, 4:1:-1]) > 0.9
    assert screen.is_one_sided(cell_type)
    assert share_stained(screen, screen.fly(1, 0), screen.neuron(cell_type).mirrored().nodes_um) < 0.5


def test_written_files_hold_the_screen_and_its_calibration(tmp_path):
    screen = write_screen(tmp_path, lines=2, flies_per_line=2, voxel_um=10.0, seed=1)

    rows = list(csv.DictReader(io.StringIO((tmp_path / "metadata.csv").read_text())))
    assert [row["file"] for row in rows] == sorted(path.name for path in (tmp_path / "volumes").iterdir())
    assert rows[3] == {"file": "SIM001_1.tif", "line": "SIM001", "sex": "male", "source": "simulated"}
    with tifffile.TiffFile(tmp_path / "volumes" / "SIM001_1.tif") as stack:
        assert np.array_equal(stack.asarray(), screen.fly(1, 1))
        assert stack.imagej_metadata["spacing"] == 10.0
        assert stack.pages[0].resolution == pytest.approx((0.1, 0.1))

    labels, _ = nrrd.read(str(tmp_path / "atlas" / "labels.nrrd"), index_order="C")
    assert np.array_equal(labels, screen.space.labels)
    assert (tmp_path / "atlas" / "names.tsv").read_text().splitlines()[:2] == ["id\tname\ttitle", "1\tME_R\tmedulla"]
    assert (tmp_path / "neurons" / "type003.swc").read_text() == screen.skeleton(3)
