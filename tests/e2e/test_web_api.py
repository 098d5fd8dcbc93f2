"""What the web app asks of the API, where a browser would not show the difference."""

import io

import numpy as np
import pytest
import tifffile

QUERY = "SIM000_0.tif"


@pytest.fixture
def at(flies):
    return f"/v1/collections/{flies.name}"


def test_the_app_is_served_under_a_strict_policy_and_nothing_else_is(stack):
    page = stack.http.get("/")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert stack.http.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    assert stack.http.get("/web/%2e%2e/app.py").status_code == 404


def test_a_rating_counts_each_search_up_to_its_first_gap(stack, at):
    rating = stack.http.post(f"{at}/ratings", json={"title": "gaps", "queries": 50, "hits": 3}).json()
    address, [search, *_] = f"{at}/ratings/{rating['id']}", rating["searches"]
    assert len({each["query"] for each in rating["searches"]}) == len(rating["searches"]) > 30

    def rate(rank, grade):
        verdict = {"query": search["query"], "hit": search["hits"][rank]["image"], "grade": grade}
        return [(row["k"], row["precision"]) for row in stack.http.patch(address, json=verdict).json()["measures"]]

    assert rate(1, 0) == []
    assert rate(0, 2) == [(1, 1), (2, 0.5)]
    assert rate(1, None) == [(1, 1)]
    assert stack.http.patch(address, json={"query": QUERY, "hit": QUERY, "grade": 1}).status_code == 404
    assert stack.http.get(f"{at}/saved-searches/{rating['id']}").status_code == 404
    assert stack.http.delete(address).status_code == 204
    assert stack.http.get(f"{at}/ratings").json() == []


def test_a_saved_search_keeps_its_filters(stack, at):
    request = {"image": QUERY, "filters": {"sex": {"not": "male"}}}
    saved = stack.http.post(f"{at}/saved-searches", json={"title": "females", "request": request}).json()
    assert stack.http.get(address := f"{at}/saved-searches/{saved['id']}").json() == saved
    assert stack.http.post(f"{at}/search", json=saved["request"]).json() == saved["result"]
    assert stack.http.delete(address).status_code == 204


def test_a_mirrored_shape_lies_on_the_other_side_of_a_stack(stack, flies, at):
    space = flies.space()
    left_half = {"image": QUERY, "box": [[0, 0, 0], [space.midline_um - 10, 1e4, 1e4]]}
    reply = stack.http.post(f"{at}/comparison.tif", json={"hit": QUERY, "shape": left_half, "mirrored": True})
    columns = np.flatnonzero(tifffile.imread(io.BytesIO(reply.content))[:, 0].any(axis=(0, 1)))
    assert columns.min() * space.voxel_size_um_zyx[2] > space.midline_um
