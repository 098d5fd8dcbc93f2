"""Signing in, what each role sees, and looking after a collection."""

import uuid

from playwright.sync_api import expect


def test_a_collection_is_made_filled_and_evaluated(app, screen, tmp_path):
    app.page.goto(f"{app.url}/#//new")
    app.page.get_by_label("Name").first.fill(f"c{uuid.uuid4().hex[:8]}")
    app.page.get_by_label("Template").fill("simulated")
    atlas, names = app.page.locator("[type=file]").all()
    atlas.set_input_files(screen / "atlas/labels.nrrd")
    names.set_input_files(screen / "atlas/names.tsv")
    app.button("Create collection").click()
    app.expect_text("There are no images yet")

    (broken := tmp_path / "broken.tif").write_bytes((screen / "volumes/SIM000_0.tif").read_bytes()[:5000])
    volumes = [screen / f"volumes/SIM00{line}_{fly}.tif" for line in (0, 1) for fly in (0, 1)]
    app.choose_files("Choose files", screen / "metadata.csv", broken, *volumes)
    app.expect_text("6 files sent")
    expect(app.page.locator(".stat b")).to_have_text(["4", "0", "1", "0"])
    expect(app.field("Rejected files").locator("li")).to_contain_text("broken.tif")
    expect(app.field("Rejected files").locator("li p")).not_to_be_empty()
    app.expect_text("Everything is indexed")
    expect(app.field("Generations").get_by_text("live", exact=True)).to_have_count(3)

    app.button("Evaluate").click()
    with app.page.expect_popup() as opened:
        app.link("Report").click()
    expect(opened.value.locator("body")).to_contain_text("SIM000_0.tif")


def test_a_link_signs_in_once(signed_out, stack, flies):
    app = signed_out
    app.page.add_init_script(f"localStorage.collection = '{flies.name}'")
    app.page.goto(link := stack.client.sign_in_link())
    app.expect_text("Pick a brain to find others like it")
    app.button("Sign out").click()
    app.expect_text("Sign in to BrainSeek")
    app.page.goto(link)
    app.expect_text("That link has been used")
    app.expect_refusal(401)


def test_a_reader_signs_in_with_a_key_and_sees_nothing_that_writes(signed_out, stack, flies):
    app, key = signed_out, stack.http.post("/v1/keys", json={"name": f"k{uuid.uuid4().hex}"}).json()["secret"]
    app.open(flies, "search", image="SIM000_0.tif")
    app.enter("API key", "wrong")
    expect(app.page.get_by_role("alert")).to_be_visible()
    app.expect_refusal(401)
    app.enter("API key", key)
    assert len(app.export_ranking()) == 12
    assert key not in app.page.url
    expect(app.button("Save")).to_have_count(0)

    app.link("Rate").click()
    app.expect_text("Nothing has been rated")
    app.link("System").click()
    expect(app.field("Generations").locator("table")).to_be_visible()
    expect(app.page.locator("main button:visible")).to_have_count(0)
    expect(app.field("Collection")).not_to_contain_text("New collection")


def test_a_wrong_address_says_what_is_wrong(app, flies):
    app.open(flies, "search", image="SIM000_0.tif", regions='["AL')
    app.expect_text("This address is cut short")
    app.open(flies, "image", image="gone.tif")
    expect(app.page.get_by_role("alert")).to_contain_text("gone.tif")
    app.expect_refusal(404)
