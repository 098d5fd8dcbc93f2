"""The anatomical search, the split designer, the map of lines, and collections without an atlas."""

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.app import pixels_of
from tests.e2e.test_cooccurrence import MM, layered
from tests.support.writers import save


def test_conditions_on_staining_are_put_together(app, flies):
    app.open(flies, "anatomy")
    app.enter("Neuropil", "AL")
    app.enter("Neuropil", "ME_R")
    app.field("Percent of AL").fill("0.5")
    app.field("Before ME_R").select_option("and not")
    expect(app.page.get_by_label("Expression")).to_have_value(expression := "AL >= 0.5% and not ME_R >= 5%")
    app.field("Sparsest first").check()
    wanted = flies.anatomy(expression, sparsest_first=True, group_by="line", limit=24)
    app.expect_hits(wanted)
    assert [row["image"] for row in app.export_ranking()] == [hit.image for hit in wanted.hits]


def test_a_split_is_designed_for_a_dropped_neuron(app, flies, screen):
    app.open(flies, "split")
    app.choose_files("Aim at a neuron", skeleton := screen / "neurons/type007.swc")
    best = flies.splits(skeleton).crosses[0]
    expect(app.cards.first.locator(".half b")).to_have_text([best.ad.line, best.dbd.line])
    app.expect_pictures()
    assert app.export_ranking()[0]["ad"] == best.ad.line


def test_the_map_has_every_line_in_a_cluster(app, flies):
    app.open(flies, "clusters")
    app.field("Number of clusters").fill("3")
    app.button("Cluster").click()
    expect(app.page.locator(".scatter circle")).to_have_count(12)
    app.button("Cluster 2").press("Enter")
    members = [row["line"] for row in app.exported_rows() if row["cluster"] == "2"]
    expect(app.cards.locator(".caption b")).to_have_text(members)


def test_pictures_without_an_atlas_have_feedback_and_no_neuropils(app, stack, tmp_path):
    cases = stack.new_collection(methods=["gift"])
    for seed in range(4):
        noise = np.random.default_rng(seed).integers(60 * seed, 60 * seed + 70, (64, 80), np.uint8)
        Image.fromarray(noise).save(path := tmp_path / f"{seed}.png")
        cases.add_file(path)
    cases.wait()
    app.open(cases, "browse")
    expect(app.page.locator("nav a")).to_have_text(["Browse", "Search", "Saved", "Rate", "System"])
    app.link("Search from 0.png").click()
    app.button("Compare with 1.png").click()
    expect(app.dialog.locator("figure")).to_have_count(2)
    expect(app.field("Neuropil").or_(app.button("TIFF for Fiji"))).to_have_count(0)
    app.dialog.get_by_label("Mark as bad").click()
    app.button("Close").click()
    app.button("Search again from the marks").click()
    app.expect_hits(cases.search("0.png", unlike=["1.png"]))

    app.open(cases, "image", image="2.png", tab="slices")
    expect(app.page.locator("canvas")).to_have_attribute("width", "80")
    expect(app.page.locator(".scale-bar")).to_be_hidden()


def test_a_plane_is_located_in_a_volume(app, stack, tmp_path):
    volumes = stack.new_collection(methods=["cooccurrence"])
    for name, layer in ("a", 5), ("b", 12):
        volumes.add_file(save("nifti", tmp_path, name, layered(layer, layer, 20), MM), id=name)
    volumes.wait()
    app.open(volumes, "locate")
    app.field("Example").fill("a")
    app.enter("Position in mm", "5")
    app.enter("Volume to search", "b")
    app.expect_text("The plane is at z = 12 mm")
    expect(app.field("Slice")).to_have_value("13")


def test_a_scanners_slices_are_upright(app, stack, tmp_path):
    volumes, voxels = stack.new_collection(methods=["cooccurrence"]), np.full((20, 20, 20), 10, np.uint8)
    voxels[:, 10:] = 200  # towards the nose
    volumes.add_file(save("nifti", tmp_path, "head", voxels, MM), id="head")
    volumes.wait()
    app.open(volumes, "image", image="head", tab="slices")
    pixels = pixels_of(app.page.locator(".slices canvas"))
    assert (pixels[0, 0, 0], pixels[-1, 0, 0]) == (255, 0)
