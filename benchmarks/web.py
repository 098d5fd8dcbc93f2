"""How long the web app keeps its user waiting, by the browser's own clock."""

import statistics

from playwright.sync_api import Page

from tests.support.chromium import CHROMIUM, LAPTOP, launched_chromium, sign_in

# For each selector, `shown` gets the times of the first frames with such cards, and with all their pictures in sight.
_STOPWATCH = """
const nextFrame = () => new Promise(requestAnimationFrame);
const inSight = (element) => element.getBoundingClientRect().top < innerHeight;
async function watch(cards) {
  while (!document.querySelector(cards)) await nextFrame();
  await nextFrame();
  const drawn = performance.now();
  const pictures = () => [...document.querySelectorAll(`${cards} img`)].filter(inSight);
  while (!pictures().every((picture) => picture.complete)) await nextFrame();
  if (!pictures().every((picture) => picture.naturalWidth)) throw new Error("A picture was refused.");
  return [drawn, performance.now()];
}
window.shown = { gallery: watch(".gallery .card") };
addEventListener("click", ({ timeStamp }) => {
  shown.hits = watch(".card.hit").then((times) => times.map((time) => time - timeStamp));
}, { capture: true });
"""


def _visit(page: Page, gallery: str, card: int) -> list[float]:
    """Milliseconds until the gallery's cards and pictures, and from a click on a card until those of the hits."""
    page.add_init_script(_STOPWATCH)
    page.goto(gallery)
    page.wait_for_selector(".gallery .card")  # this gives up in time, and `evaluate` would not
    opening = page.evaluate("shown.gallery")
    page.locator(".card-picture").nth(card).click()
    page.wait_for_selector(".card.hit")
    return opening + page.evaluate("shown.hits")


def report_web(url: str, key: str, collection: str, rounds: int = 9) -> None:
    """Each round has an empty browser cache, and searches from another of the gallery's first images."""
    if not CHROMIUM:
        print("The web app is not timed: that needs chromium on PATH")
        return
    visits = []
    with launched_chromium() as browser:
        for card in range(rounds):
            with browser.new_context(viewport=LAPTOP) as context:
                sign_in(page := context.new_page(), url, key)
                visits.append(_visit(page, f"{url}/#/{collection}/browse", card))
    gallery, gallery_pictures, hits, hit_pictures = map(statistics.median, zip(*visits, strict=True))
    print(f"Web app, with an empty cache: the gallery {gallery:.0f} ms, with its pictures {gallery_pictures:.0f} ms")
    print(f"  from a click to the hits {hits:.0f} ms, with their pictures {hit_pictures:.0f} ms")
