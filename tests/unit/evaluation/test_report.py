import json
import re
from html.parser import HTMLParser

import pytest

from brainseek.evaluation.pictures import region_pictures
from brainseek.evaluation.report import Report, render_page
from brainseek.evaluation.searches import score_searches
from brainseek.evaluation.studies import cross_validate, sweep
from brainseek.evaluation.truth import Truth
from brainseek.imaging.previews import draw_previews

MARKUP = '"></style><script>{{ 7 * 7 }}</script><i onclick="x">'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def report(screen):
    """All that a user can name is named with markup."""
    truth = Truth([entry._replace(name=entry.name + MARKUP, label=entry.label + MARKUP) for entry in screen.entries])
    scores = score_searches(screen.model, screen.matrix, truth, feedback=True)
    studies = [study(screen.method, screen.descriptions, truth, queries=10) for study in (sweep, cross_validate)]
    return Report(MARKUP, "mip-pca", {MARKUP: MARKUP}, "g1", MARKUP, scores, [MARKUP], *studies)


@pytest.fixture(scope="module")
def html(screen, report):
    thumbnails = {f"fly{row}{MARKUP}": draw_previews(scan)["thumb"] for row, scan in enumerate(screen.scans[:-1])}
    return render_page(report, thumbnails.get, {MARKUP: region_pictures(screen.model, 0)})


def test_users_text_stays_text(html):
    page = Page(html)
    assert "script" not in page.tags
    assert "onclick" not in dict(page.attributes)
    assert f"line7{MARKUP}" in page.text


def test_the_page_needs_no_other_file_and_holds_each_thumbnail_once(html):
    links = [value for name, value in Page(html).attributes if name in {"src", "href"}]
    assert {link.partition("/")[0] for link in links if not link.startswith("#")} == {"data:image"}
    assert re.findall(r"url\((.{15})", html) == ["data:image/webp"] * 39
    assert html.count('class="search"') == 40


def test_page_and_json_give_the_same_figures(report, html):
    found, text = json.loads(report.to_json()), Page(html).text
    assert f"{found['scores']['measures']['plain']['map']:.3f}Mean average precision" in text
    for trial in found["sweep"]["trials"] + found["cross_validation"]["trials"]:
        assert f"{trial['measures']['map']:.3f}{trial['measures']['f_measure']:.3f}" in text
    assert set(found["scores"]["searches"][0]["hits"][0]) == {"image", "label", "score", "relevant"}
