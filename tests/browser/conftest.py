import pytest
from playwright.sync_api import expect

from tests.browser.app import AWKWARD_IDS, AWKWARD_LINE, PATIENCE_MS, App
from tests.support.chromium import CHROMIUM, LAPTOP, launched_chromium, sign_in


@pytest.fixture(scope="session", autouse=True)
def _chromium():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    """For one module at a time, since Playwright holds this thread's event loop while it runs."""
    expect.set_options(timeout=PATIENCE_MS)
    with launched_chromium() as launched:
        yield launched


@pytest.fixture
def signed_out(browser, stack):
    """Any error in the console fails the test, unless the test has said that it expects it."""
    with browser.new_context(viewport=LAPTOP) as context:
        yield (app := App(context.new_page(), stack))
    assert not app.errors


@pytest.fixture
def app(signed_out, stack):
    sign_in(signed_out.page, stack.url, stack.key)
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
