"""The system's Chromium, without a screen."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
LAPTOP = {"width": 1366, "height": 768}
_FLAGS = ["--disable-gpu", "--disable-software-rasterizer"]  # an emulated graphics card is slower than none


@contextmanager
def launched_chromium():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS) as browser:
        yield browser


def sign_in(page, url, key):
    assert page.request.post(f"{url}/v1/session", headers={"Authorization": f"Bearer {key}"}).ok
