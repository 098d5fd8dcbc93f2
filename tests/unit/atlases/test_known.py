import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from brainseek.errors import InputError, UnavailableError
from brainseek.imaging.atlases import fetch_atlas, known_grid, known_space, read_atlas
from tests.support.writers import save


@pytest.fixture
def mirror(tmp_path):
    """A folder, and the loopback address that serves it."""
    (folder := tmp_path / "served").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_public_atlas_is_fetched(mirror, tmp_path):
    folder, url = mirror
    known = known_space("jfrc-2010")
    labels, names = folder / known.download.labels, folder / known.download.names
    for path in (labels, names):
        path.parent.mkdir()
    save("nrrd", labels.parent, labels.stem, np.ones((22, 51, 102), np.uint8), (6.22,) * 3)
    names.write_text("id\tname\n1\tFB\n")
    space, _ = read_atlas(*fetch_atlas("JFRC2", tmp_path / "atlas", base_url=url), space_name="JFRC2")
    assert [region.name for region in space.regions] == ["FB"]
    assert "CC BY 4.0" in known.licence


def test_a_failed_fetch_says_what_to_download(mirror, tmp_path):
    with pytest.raises(UnavailableError, match=r"Download .*\.nrrd and .*\.tsv"):
        fetch_atlas("JFRC2", tmp_path / "atlas", base_url=mirror[1])
    assert not (tmp_path / "atlas").exists()


@pytest.mark.parametrize(("name", "advice"), [("JRC2018U", "Virtual Fly Brain"), ("mine", "not a well-known space")])
def test_a_space_with_nothing_to_fetch_gets_advice(name, advice, mirror, tmp_path):
    with pytest.raises(InputError, match=advice):
        fetch_atlas(name, tmp_path, base_url=mirror[1])


def test_an_uncalibrated_atlas_takes_the_extent_of_its_well_known_template(tmp_path):
    path = save("v3draw", tmp_path, "atlas", np.ones((22, 51, 102), np.uint8), (1, 1, 1))
    np.testing.assert_allclose(
        read_atlas(path, None, space_name="JFRC2")[0].grid.extent_um, known_grid("JFRC2").extent_um
    )
    with pytest.raises(InputError, match="not the extent of T1"):
        read_atlas(path, None, space_name="T1")
