import { pick } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { counted, flies, percent } from "../../core/format.js";
import { cardGrid, imageCard } from "../../parts/cards.js";
import { toggle } from "../../parts/controls.js";
import { CHOICE, filtersOf } from "../../parts/filters.js";
import { EXPORTED_HITS, exportButton } from "../../parts/keeping.js";
import { empty, notes } from "../../parts/messages.js";
import { groupingSwitch, pagingOf, showMore } from "../../parts/paging.js";
import { builder } from "./builder.js";
import { namesIn } from "./conditions.js";

/** @import { Visit } from "../../core/visit.js" */

const REQUEST = /** @type {const} */ (["expression", "sparsest_first", "group_by", "limit", ...CHOICE]);

/** @param {Visit} visit */
export function anatomyPage(visit) {
  const { collection } = visit;
  const request = () => ({ ...pick(visit.state, REQUEST), ...pagingOf(collection, visit.state) });
  const total = h("span", { class: "muted push", role: "status" });
  const allHits = { ...EXPORTED_HITS };
  const exportCsv = exportButton(visit, "anatomy.csv", "anatomy.csv", request, allHits);

  const results = visit.show(REQUEST, async ({ expression }, signal) => {
    [total.textContent, exportCsv.hidden] = ["", !expression];
    if (!expression) return empty("Where should the staining be?", "Click a neuropil on the map to start.");
    /** @type {AnatomyResult} */
    const result = await collection.json("anatomy", { body: request(), signal });
    total.textContent = counted(result.total, request().group_by ? "line" : "image");
    allHits.usual = Math.max(1, result.total);
    const regions = namesIn(expression);
    const cards = result.hits.map((hit) => {
      const shares = Object.entries(hit.staining).map(([name, share]) => h("span", "tag", `${name} ${percent(share)}`));
      const overall = hit.overall !== null && h("span", "muted", `overall ${percent(hit.overall)}`);
      const details = h("div", "tags", shares, overall);
      return imageCard(collection, hit, { aside: collection.hasLines && flies(hit.flies), details, regions });
    });
    return [
      notes(result.notes),
      cards.length
        ? cardGrid(collection, cards)
        : empty("No image is stained like that", "Try a lower share, or fewer conditions."),
      h("footer", "", result.more && showMore(visit)),
    ];
  });

  const sparsest = toggle("Sparsest first", (on) => visit.change({ sparsest_first: on || undefined }));
  visit.watch(["sparsest_first"], (state) => {
    sparsest.input.checked = Boolean(state.sparsest_first);
  });
  const toolbar = h(
    "div",
    "toolbar sticky",
    filtersOf(visit),
    groupingSwitch(visit),
    sparsest.element,
    total,
    exportCsv,
  );
  return h(
    "div",
    "workbench",
    collection.atlas && builder(visit, collection.atlas),
    h("section", "", toolbar, results),
  );
}
