import json

import numpy as np
import pytest

from brainseek.errors import InputError
from brainseek.imaging.formats import summarize


@pytest.fixture
def answers(reference_data):
    folder = reference_data / "formats"
    return {folder / entry["file"]: entry for entry in json.loads((folder / "expected.json").read_text())["files"]}


def test_public_images_read_as_other_programs_read_them(answers):
    images = {path: expected for path, expected in answers.items() if "shape_czyx" in expected}
    assert images
    for path, expected in images.items():
        found = json.loads(json.dumps(summarize(path), allow_nan=False))
        for name in ("shape_czyx", "dtype", "first_max_zyx"):
            assert found[name] == expected[name], (path, name)
        for name in ("voxel_size_um_zyx", "sum", "max"):
            np.testing.assert_allclose(
                np.array(found[name], float), np.array(expected[name], float), 1e-6, err_msg=str(path)
            )


def test_public_files_that_are_no_images_are_refused(answers):
    others = [path for path, expected in answers.items() if "shape_czyx" not in expected]
    assert others
    for path in others:
        with pytest.raises(InputError, match=r"no image|not begin like an image"):
            summarize(path)
