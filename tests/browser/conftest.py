import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.app import AWKWARD_IDS, AWKWARD_LINE, PATIENCE_MS, App

_FLAGS = ["--disable-gpu", "--disable-software-rasterizer"]  # an emulated graphics card is slower than none


@pytest.fixture(scope="session", autouse=True)
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    return path or pytest.skip("needs chromium on PATH")


@pytest.fixture(scope="module")
def browser(chromium):
    """For one module at a time, since Playwright holds this thread's event loop while it runs."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=_FLAGS) as launched:
        yield launched


@pytest.fixture
def signed_out(browser, stack):
    """Any error in the console fails the test, unless the test has said that it expects it."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        yield (app := App(context.new_page(), stack))
    assert not app.errors


@pytest.fixture
def app(signed_out, stack):
    assert signed_out.page.request.post(f"{stack.url}/v1/session", headers={"Authorization": f"Bearer {stack.key}"}).ok
    return signed_out


@pytest.fixture(scope="session")
def awkward(stack, screen):
    """Three flies of one line and one of another, under names that would break a careless page."""
    collection = stack.new_collection(screen, space="simulated")
    for name, fly in zip(AWKWARD_IDS, ("000_0", "000_1", "000_2", "001_0"), strict=True):
        metadata = {"line": AWKWARD_LINE if fly < "001" else "plain", "<i>note</i>": "=1+1"}
        collection.add_file(screen / f"volumes/SIM{fly}.tif", id=name, metadata=metadata)
    collection.wait()
    collection.wait_for(collection.refit())
    return collection
