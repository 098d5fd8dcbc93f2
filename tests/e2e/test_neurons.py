"""From a neuron to lines and crosses, and the questions about all lines, on a running BrainSeek."""

import csv
import io
import json
from types import SimpleNamespace

import numpy as np
import pandas
import pytest
import tifffile
from PIL import Image

from brainseek.api.analyses import BatchQuery
from brainseek.client import Client
from brainseek.errors import ForbiddenError, InputError, NotFoundError, TooLargeError
from tests.support.results import names

SHARING = {"SIM001", "SIM002"}  # the lines that have type 7, which is one-sided, and share no other
FLIES = {f"{line}_{replicate}.tif" for line in SHARING for replicate in range(3)}
WHITE, MAGENTA, GREEN = (255, 255, 255), (255, 0, 255), (0, 210, 0)


@pytest.fixture
def swc(screen):
    return screen / "neurons/type007.swc"


@pytest.fixture
def nodes(swc):
    return pandas.read_csv(swc, sep=" ", comment="#", names=["node_id", "label", "x", "y", "z", "radius", "parent_id"])


@pytest.fixture
def twin(nodes):
    return nodes.assign(x=620 - nodes.x)


def pixels_of(png, colour):
    return int((np.abs(np.asarray(Image.open(io.BytesIO(png)), int) - colour).max(axis=-1) < 50).sum())


def table_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_neurons_and_arrays_are_queries(flies, swc, nodes, fly):
    points = nodes[["x", "y", "z"]].to_numpy()
    mask = np.zeros((64, 120, 248), bool)
    mask[tuple((points[:, ::-1] / 2.5).astype(int).T)] = True
    for query in (swc, SimpleNamespace(nodes=nodes), SimpleNamespace(vertices=points), points, mask):
        assert set(flies.search(query, limit=6).to_frame().image) == FLIES
    assert set(names(flies.search(points * 1000, unit="nm", limit=6))) == FLIES
    assert names(flies.search(tifffile.imread(fly(4)), limit=1)) == ["SIM004_0.tif"]
    with pytest.raises(InputError, match="cannot be a query"):
        flies.search(np.arange(5))


def test_an_overlay_matches_only_on_the_side_of_the_hit(flies, twin):
    result = flies.search(twin, limit=1)
    [hit], shape = result.hits, {"upload": result.upload}
    right, wrong = (flies.picture(hit.image, shape, mirrored=mirrored) for mirrored in (hit.mirrored, False))
    assert hit.mirrored
    assert pixels_of(right, WHITE) > 5 * pixels_of(right, MAGENTA)
    assert pixels_of(wrong, WHITE) < pixels_of(wrong, MAGENTA)
    assert pixels_of(flies.picture(hit.image, shape, mirrored=True, depth=(-20, -10)), WHITE) == 0


def test_pictures_by_address_and_by_command(stack, flies, swc, tmp_path):
    reply = stack.http.get(f"/v1{flies.path}/pictures", params={"spec": '{"image": "SIM000_0.tif", "view": "top"}'})
    assert (reply.headers["content-type"], reply.content) == ("image/png", flies.picture("SIM000_0.tif", view="top"))
    stack.cli("picture", flies.name, "--shape", swc, "-o", tmp_path / "query.png")
    assert (tmp_path / "query.png").read_bytes() == flies.picture(shape=swc) != flies.picture(shape=swc, mirrored=True)
    with pytest.raises(InputError, match="A picture shows"):
        flies.picture()


def test_the_mip_of_an_original_finds_its_line(stack, flies, tmp_path):
    stack.cli("picture", flies.name, "SIM003_0.tif", "--original", "-o", tmp_path / "mip.png")
    mip = np.asarray(Image.open(tmp_path / "mip.png"))
    assert mip.shape == (120, 248, 3)
    result = flies.search(mip, limit=3)
    assert (result.method, {hit.metadata["line"] for hit in result.hits}) == ("neuron", {"SIM003"})


def test_the_first_cross_shares_the_neuron_alone(stack, flies, swc, tmp_path):
    done = stack.cli("splits", flies.name, swc, "--dbd=line=SIM001", "--format=csv", "--picture", tmp_path / "x.png")
    first = table_of(done.stdout)[0]
    assert (first["ad"], first["dbd"], first["ad flies"], first["mirrored"]) == ("SIM002", "SIM001", "3", "False")
    best, other = (tmp_path / "x.png").read_bytes(), flies.cross_picture("SIM005", "SIM006", swc)
    assert pixels_of(best, GREEN) > 3 * pixels_of(other, GREEN)
    assert pixels_of(best, MAGENTA) < pixels_of(other, MAGENTA)


def test_crosses_for_neuropils_are_exported(stack, flies):
    reply = stack.http.post(f"/v1{flies.path}/splits.csv", json={"regions": ["SMP", "LH", "AL"], "limit": 3})
    frame = flies.splits(regions=["SMP", "LH", "AL"], limit=3).to_frame()
    assert [(row["ad"], row["dbd"]) for row in table_of(reply.text)] == list(zip(frame.ad, frame.dbd, strict=True))
    assert abs(int(frame.ad[0][3:]) - int(frame.dbd[0][3:])) == 1  # only neighbouring lines share a type


def test_mistakes_in_a_cross_are_named(flies, swc):
    with pytest.raises(InputError, match='either a "shape" or some "regions"'):
        flies.splits(swc, regions=["AL"])
    with pytest.raises(InputError, match="xform_brain"):
        flies.splits(swc, space="JFRC2")
    with pytest.raises(NotFoundError, match="no line 'SIM099'"):
        flies.cross_picture("SIM001", "SIM099", regions=["AL"])
    assert "for the AD half" in flies.splits(swc, ad={"filters": {"sex": "neither"}}).notes[0]


def test_the_anatomical_search_agrees_with_the_images_own_figures(stack, flies):
    staining = {image.image: flies.image(image.image).staining for image in flies.images().images}
    expected = {image: own["SMP_R"] for image, own in staining.items() if own["SMP_R"] > 0.004 and own["FB"] <= 0.004}
    expression = "SMP_R > 0.4% and not FB > 0.4%"
    assert 1 < len(expected) < 36
    assert names(flies.anatomy(expression, limit=100)) == sorted(expected, key=expected.get, reverse=True)
    sparse = json.loads(
        stack.cli("anatomy", flies.name, expression, "--sparsest-first", "--per-line", "--format=json").stdout
    )
    assert sparse["total"] == len({image[:6] for image in expected})
    assert (np.diff([hit["overall"] for hit in sparse["hits"]]) >= 0).all()


def test_stochastic_images_prove_no_absence(empty, fly, swc):
    empty.add_file(fly(1), metadata={"line": "mosaic", "stochastic": "MCFO"})
    empty.add_file(fly(2))
    empty.wait()
    found = empty.anatomy("GNG < 50%")
    assert (names(found), found.undecided) == (["SIM002_0.tif"], 1)
    [cross] = empty.splits(swc, ad={"filters": {"line": "mosaic"}}).crosses
    assert (cross.ad.stochastic, cross.dbd.stochastic, cross.dbd.line) == (True, False, "SIM002_0.tif")
    assert cross.unseen_um3 > 3 * cross.off_target_um3
    assert pixels_of(empty.cross_picture("mosaic", "SIM002_0.tif", swc), (70, 110, 255)) > 1000


def test_lines_that_share_a_neuron_cluster(stack, flies):
    chosen = [f"--where=line=SIM{line:03}" for line in (0, 1, 5, 6, 10, 11)]
    rows = table_of(stack.cli("clusters", flies.name, "--count=3", *chosen, "--format=csv").stdout)
    clusters = {frozenset(row["line"][3:] for row in rows if row["cluster"] == number) for number in "123"}
    assert clusters == {frozenset(pair) for pair in (("000", "001"), ("005", "006"), ("010", "011"))}
    in_regions = flies.clusters(regions=["SNP"]).to_frame()
    assert (len(in_regions), set(in_regions.flies)) == (12, {3})
    with pytest.raises(InputError, match="no neuropil 'XYZ'"):
        flies.clusters(regions=["XYZ"])


def test_a_batch_of_any_kinds_gives_one_table(flies, swc, twin):
    queries = {
        "twin": twin,
        "id": "SIM000_0.tif",
        "lost": "nothing.tif",
        "nanometres": twin.assign(x=twin.x * 1000),
        "cross": BatchQuery(name="cross", splits={"shape": flies.shape(swc), "limit": 1}),
        "none": BatchQuery(name="none", anatomy={"expression": "AL > 99%"}),
    }
    progress = []
    frame = flies.batch(queries, on_progress=progress.append, limit=6).to_frame().set_index("query")
    assert (set(frame.image["twin"]), set(frame.mirrored["twin"])) == (FLIES, {True})
    assert list(frame.image["id"]) == names(flies.search("SIM000_0.tif", limit=6))
    assert {frame.ad["cross"], frame.dbd["cross"]} == SHARING
    assert set(frame.error.dropna().index) == {"lost", "nanometres"}
    assert np.isnan(frame["rank"]["none"])
    assert progress[-1].result == {"queries": 5, "rows": 15, "failed": 1}
    with pytest.raises(TooLargeError):
        flies.batch(["SIM000_0.tif"] * 101, limit=10_000)


def test_a_batch_from_the_command_line_reports_what_failed(stack, flies, swc):
    done = stack.cli("batch", flies.name, swc, "=lost", "--per-line", "--limit=2", "--format=csv", status=1)
    *hits, failed = table_of(done.stdout)
    assert {row["line"] for row in hits} == SHARING
    assert (failed["query"], "1 of 2 queries failed" in done.stderr) == ("'=lost", True)


def test_a_batch_reaches_no_collection_that_its_key_may_not(stack, flies, empty):
    key = stack.client.create_key(empty.name, collections=[empty.name]).secret
    with pytest.raises(ForbiddenError):
        Client(stack.url, key).collection(empty.name).batch(["SIM000_0.tif"], from_collection=flies.name)
