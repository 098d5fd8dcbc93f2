import { h } from "../core/dom.js";
import { titleOf } from "../core/format.js";
import { thumbnail } from "../pictures/figure.js";
import { flagBadges } from "./flags.js";
import { icon } from "./icons.js";

/** @import { Collection } from "../core/collection.js" */

/**
 * An image whose picture starts a search, and whose caption leads to its page.
 * @param {Collection} collection @param {ImageSummary} image
 * @param {{aside?: Child, details?: Child, regions?: string[]}} [more] `regions` are outlined on the picture.
 */
export function imageCard(collection, image, { aside = metadataInBrief(image), details, regions } = {}) {
  const search = {
    href: collection.link("search", { image: image.image }),
    "aria-label": `Search from ${image.image}`,
  };
  return h(
    "article",
    "card",
    h(
      "a",
      { class: "card-picture", ...search },
      thumbnail(collection, collection.preview({ image: image.image }, "thumb"), regions),
      h("span", "badges", flagBadges(image.flags)),
      h("span", "invitation", icon("search"), "Find similar"),
    ),
    h("div", "card-body", h("div", "card-head", caption(collection, image), h("span", "muted", aside)), details),
  );
}

/** @param {Collection} collection @param {ImageSummary} image */
export function caption(collection, image) {
  const title = titleOf(image);
  return h(
    "a",
    { class: "caption", href: collection.link("image", { image: image.image }), title: image.image },
    h("b", "", title),
    h("small", "", title === image.image ? "Details" : image.image),
  );
}

/** For an image of which only the id is at hand. @param {string} image @param {string} [line] */
export function summaryOf(image, line) {
  return /** @type {ImageSummary} */ ({ image, metadata: line ? { line } : {}, flags: [] });
}

/** @param {Collection} collection @param {Child} cards */
export function cardGrid(collection, cards) {
  return h("div", collection.atlas ? "cards" : "cards small", cards);
}

/** An image's metadata, and where its original is. @param {Collection} collection @param {ImageInfo} info */
export function facts(collection, info) {
  const fields = Object.entries(info.metadata).map(([name, value]) => [h("dt", "", name), h("dd", "", String(value))]);
  const href = `${collection.path}/originals/${encodeURIComponent(info.image)}`;
  const download = h("a", { href, download: true }, icon("download"), "Download the original");
  const where = [h("code", "", info.uri), info.state === "missing" ? "It is no longer there." : download];
  return h("dl", "facts", fields, h("dt", "", "original"), h("dd", "original", where));
}

/** @param {ImageSummary} image */
function metadataInBrief({ metadata: { line: _, ...others } }) {
  const speaksForItself = (/** @type {unknown} */ value) => /\p{L}/u.test(String(value));
  const first = Object.entries(others).slice(0, 2);
  return first.map(([name, value]) => (speaksForItself(value) ? value : `${name} ${value}`)).join(" · ");
}
