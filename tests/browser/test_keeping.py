"""Saving, exporting and rating, with ids and metadata that look like markup, addresses and formulas."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect

from tests.browser.app import AWKWARD_IDS, AWKWARD_LINE

QUERY, MARKUP, FORMULA, _ = AWKWARD_IDS


def test_a_search_is_shared_saved_and_exported(app, awkward):
    app.open(awkward, "browse")
    app.field("Find by id or line").fill("50% + #")
    expect(app.cards).to_have_count(1)
    app.link(f"Search from {QUERY}").click()
    app.field("One per line").uncheck()
    app.page.reload()
    app.expect_hits(result := awkward.search(QUERY))
    expect(app.cards.first.locator(".caption b")).to_have_text(AWKWARD_LINE)

    rows = app.export_ranking(100)
    assert {row["image"] for row in rows} == {MARKUP, f"'{FORMULA}", "plain"}
    assert rows[0]["<i>note</i>"] == "'=1+1"
    assert (rows[0]["search image"], rows[0]["search generation"]) == (QUERY, result.generation)

    app.button("Save").click()
    app.dialog.get_by_label("Title").fill(MARKUP)
    app.button("Save search").click()
    expect(app.dialog).to_have_count(0)
    awkward.wait_for(awkward.refit())
    app.link("Saved").click()
    app.page.locator(".documents").get_by_text(MARKUP).click()
    app.expect_text(f"generation {result.generation[:8]}")
    app.expect_text("The model has been refitted since")
    app.expect_hits(result)
    assert app.exported_rows() == rows
    app.link("Search again").click()
    expect(app.field("One per line")).not_to_be_checked()


def test_saving_and_exporting_go_beyond_the_hits_on_show(app, awkward):
    app.open(awkward, "search", image=QUERY, group_by=None, limit=1)
    expect(app.cards).to_have_count(1)
    assert [len(app.export_ranking(count)) for count in (None, 2)] == [3, 2]
    app.button("Save").click()
    app.dialog.get_by_label("Title").fill("beyond")
    app.button("Save search").click()
    expect(app.dialog).to_have_count(0)
    app.link("Saved").click()
    app.page.locator(".documents").get_by_text("beyond").click()
    expect(app.cards).to_have_count(3)


def test_a_hit_gives_its_original_a_png_and_a_stack_for_fiji(app, awkward, screen):
    app.open(awkward, "search", image=QUERY, group_by=None, hit=MARKUP)
    originals = [screen / f"volumes/SIM000_{fly}.tif" for fly in (0, 1)]
    assert app.download(app.link("Download the original")).read_bytes() == originals[1].read_bytes()

    space = awkward.space()
    with tifffile.TiffFile(app.download(app.button("TIFF for Fiji"))) as stack:
        assert np.array_equal(stack.asarray(), np.stack([*map(tifffile.imread, originals)], axis=1))
        assert stack.imagej_metadata["spacing"] == space.voxel_size_um_zyx[0]

    app.expect_pictures()
    picture = np.asarray(Image.open(app.download(app.button("Save as PNG: hit"))).convert("L"))
    bar = (picture[-int(0.0225 * picture.shape[1])] == 255).mean()
    shown_um = float(app.dialog.locator(".scale-bar").first.inner_text().split()[0])
    assert bar * space.shape_zyx[2] * space.voxel_size_um_zyx[2] == pytest.approx(shown_um, rel=0.02)


def test_a_rating_is_resumed_and_measured(app, awkward):
    app.open(awkward, "ratings")
    app.field("Queries").fill("2")
    app.field("Hits of each").fill("2")
    app.button("Draw the queries").click()
    app.expect_text("0 of 4 rated")
    for key in "313":
        app.page.keyboard.press(key)
    app.expect_text("3 of 4 rated")

    app.page.reload()
    app.expect_text("Query 2 of 2, hit 2")
    app.page.get_by_role("button", name="Partial match").click()
    app.expect_text("All 4 are rated")
    expect(app.page.locator("tbody tr").last.locator("td")).to_have_text(["2", "2", "0.750", "0.500", "1.000"])
    app.expect_pictures()
