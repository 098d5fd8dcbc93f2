import { fill, h, setStyle } from "../core/dom.js";
import { cardGrid, imageCard } from "./cards.js";
import { attempt } from "./messages.js";

export const PAGE = 32;
const SPARE_ROWS = 2;

/**
 * A grid as long as all its images need, in which only the rows in sight exist.
 * @param {import("../core/collection.js").Collection} collection @param {ImagePage} first
 * @param {(offset: number) => Promise<ImagePage>} fetchPage @param {AbortSignal} signal
 */
export function gallery(collection, first, fetchPage, signal) {
  const grid = cardGrid(collection, imageCard(collection, first.images[0]));
  const element = h("div", "gallery", grid);
  /** Null while a page is on its way. @type {Map<number, ImageSummary[] | null>} */
  const pages = new Map([[0, first.images]]);
  /** @type {Map<number, HTMLElement>} */
  let cards = new Map();

  function cardAt(/** @type {number} */ place) {
    const number = Math.floor(place / PAGE);
    if (!pages.has(number)) {
      pages.set(number, null);
      attempt(async () => {
        pages.set(number, (await fetchPage(number * PAGE)).images);
        draw();
      });
    }
    const image = pages.get(number)?.[place % PAGE];
    return cards.get(place) ?? (image && imageCard(collection, image));
  }

  function draw() {
    const { gridTemplateColumns, rowGap } = getComputedStyle(grid);
    // Far from the viewport, a card's bounding box is too coarse to be multiplied by thousands of rows.
    const cardHeight = Number.parseFloat(getComputedStyle(grid.children[0]).height);
    if (!cardHeight) return;
    const [columns, rowHeight] = [gridTemplateColumns.split(" ").length, cardHeight + Number.parseFloat(rowGap)];
    const [rows, scrolled] = [Math.ceil(first.total / columns), -element.getBoundingClientRect().top];
    const from = Math.max(0, Math.min(rows - 1, Math.floor(scrolled / rowHeight)) - SPARE_ROWS);
    const end = Math.min(first.total, (from + Math.ceil(innerHeight / rowHeight) + 2 * SPARE_ROWS) * columns);
    const places = Array.from({ length: end - from * columns }, (_, step) => from * columns + step);
    const wanted = places.map(cardAt).filter((card) => card !== undefined);
    if (!wanted.length || places.some((place) => !pages.get(Math.floor(place / PAGE)))) return;
    cards = new Map(wanted.map((card, step) => [places[step], card]));
    arrange(grid, wanted);
    setStyle(element, { height: `${rows * rowHeight}px`, "padding-top": `${from * rowHeight}px` });
  }

  const resizing = new ResizeObserver(() => requestAnimationFrame(draw));
  resizing.observe(element);
  signal.addEventListener("abort", () => resizing.disconnect());
  addEventListener("scroll", draw, { signal });
  return element;
}

/** Children that stay are not moved, so they keep the focus. @param {Element} parent @param {Element[]} children */
function arrange(parent, children) {
  for (const old of [...parent.children]) if (!children.includes(old)) old.remove();
  if (!parent.firstElementChild) fill(parent, children);
  const kept = children.findIndex((child) => child.parentNode === parent);
  parent.prepend(...children.slice(0, kept));
  parent.append(...children.slice(kept).filter((child) => child.parentNode !== parent));
}
