import { pick } from "../core/address.js";
import { afterPause, h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { CHOICE, filtersOf } from "../parts/filters.js";
import { gallery, PAGE } from "../parts/gallery.js";
import { empty } from "../parts/messages.js";
import { searchByFile } from "../parts/uploads.js";

/** @import { Visit } from "../core/visit.js" */

const QUERY = /** @type {const} */ (["find", ...CHOICE]);

/** @param {Visit} visit */
export function browsePage(visit) {
  const { collection } = visit;
  const { images, space } = collection.info;
  if (!images.searchable) return noImages(visit);

  const words = `Find by id${collection.hasLines ? " or line" : ""}`;
  const find = h("input", { type: "search", class: "find", placeholder: words, "aria-label": words, maxlength: 512 });
  find.oninput = afterPause(() => visit.adjust({ find: find.value }));
  visit.watch(["find"], (state) => {
    find.value = state.find ?? "";
  });

  const total = h("span", { class: "muted push", role: "status" });
  const found = visit.show(QUERY, async (state, signal) => {
    /** @returns {Promise<ImagePage>} */
    const fetchPage = (/** @type {number} */ offset) =>
      collection.json("browse", { body: { ...pick(state, QUERY), offset, limit: PAGE }, signal });
    const first = await fetchPage(0);
    total.textContent = `${counted(first.total, "image")}${space ? ` · template ${space}` : ""}`;
    if (!first.total) return empty("No image matches", "Try fewer letters, or take a filter away.");
    return gallery(collection, first, fetchPage, signal);
  });

  const kinds = collection.takesShapes ? "a registered volume, an SWC skeleton or a colour-depth MIP" : "an image";
  const invitation = h(
    "div",
    "",
    h("h1", "", collection.atlas ? "Pick a brain to find others like it" : "Pick an image to find others like it"),
    h("p", "muted", `Or drop a file of your own anywhere on this page: ${kinds}.`),
  );
  return [
    h("div", "hero", invitation, searchByFile(visit, "primary")),
    h("div", "toolbar sticky", find, filtersOf(visit), total),
    found,
  ];
}

/** @param {Visit} visit */
function noImages(visit) {
  const { collection } = visit;
  const adding = visit.may("write") && !collection.info.images.pending;
  const next = h(
    "a",
    { class: "button primary", href: collection.link("system") },
    adding ? "Add images" : "See how far it is",
  );
  return empty(`No image of ${collection.name} is searchable yet`, "They appear here as they are indexed.", next);
}
