"""The web app in one tab, in the words of its tests."""

import csv
import io
import json
from base64 import b64decode
from urllib.parse import urlencode

import numpy as np
from PIL import Image
from playwright.sync_api import expect

PATIENCE_MS = 60_000
AWKWARD_IDS = ("Zoë's 50% + #1/a b?.tif", '<img src=x onerror="alert(1)">', "=SUM(A1)&x=%2F", "plain")
AWKWARD_LINE = "<b>R1+é#</b>"


class App:
    def __init__(self, page, stack):
        self.page, self.url, self.errors = page, stack.url, []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.cards, self.dialog = page.locator(".card"), page.get_by_role("dialog")

    def open(self, collection, page, **state):
        query = urlencode({name: it if isinstance(it, str) else json.dumps(it) for name, it in state.items()})
        self.page.goto(f"{self.url}/#/{collection.name}/{page}?{query}")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def enter(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def expect_text(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def expect_hits(self, result):
        """The cards are those of a reply that the API gave to the Python client."""
        assert result.hits
        ids = "[...document.querySelectorAll('.card .caption')].map((caption) => caption.title)"
        self._until(ids, [hit.image for hit in result.hits])

    def expect_pictures(self):
        """Each picture in sight has arrived."""
        self._until("document.querySelectorAll('.lost, .stale, figure.blank:not(.bare-map)').length", 0)

    def expect_refusal(self, status):
        """The browser logs each refused request."""
        self.page.wait_for_timeout(50)
        assert self.errors
        assert all(f"status of {status}" in error for error in self.errors), self.errors
        self.errors.clear()

    def drop(self, path):
        files = self.page.evaluate_handle(
            "([bytes, name]) => { const files = new DataTransfer();"
            "files.items.add(new File([new Uint8Array(bytes)], name)); return files; }",
            [list(path.read_bytes()), path.name],
        )
        self.page.dispatch_event("main", "drop", {"dataTransfer": files})

    def choose_files(self, button, *paths):
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files(paths)

    def download(self, control):
        with self.page.expect_download() as started:
            control.click()
        return started.value.path()

    def export_ranking(self, count=None):
        self.button("Export CSV").click()
        if count:
            self.dialog.get_by_label("Number of").fill(str(count))
        return self.exported_rows("Export")

    def exported_rows(self, button="Export CSV"):
        with self.download(self.button(button)).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def _until(self, expression, wanted):
        for _ in range(PATIENCE_MS // 50):
            if (seen := self.page.evaluate(expression)) == wanted:
                return
            self.page.wait_for_timeout(50)
        assert seen == wanted


def pixels_of(canvas):
    """(height, width, 3)"""
    picture = b64decode(canvas.evaluate("(canvas) => canvas.toDataURL()").partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)
