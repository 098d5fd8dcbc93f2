import { isEmpty } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { shortId } from "../../core/format.js";
import { button, field } from "../../parts/controls.js";
import { filtersOf } from "../../parts/filters.js";
import { icon } from "../../parts/icons.js";
import { askHowMany, exportButton } from "../../parts/keeping.js";
import { empty, notes, toast } from "../../parts/messages.js";
import { groupingSwitch, showMore } from "../../parts/paging.js";
import { searchByFile, uploadOptions } from "../../parts/uploads.js";
import { Hits } from "./hits.js";
import { marksBar } from "./marks.js";
import { queryPanel } from "./panel.js";
import { lookUpQuery, queryOf, REQUEST, requestOf } from "./request.js";

/** @import { Visit } from "../../core/visit.js" */

const SAVED_HITS = { label: "Number of hits", usual: 100, most: 1000 }; // a saved search shows them all at once

/** @param {Visit} visit */
export async function searchPage(visit) {
  const { collection, state } = visit;
  if (isEmpty([queryOf(state), state.shape, state.like])) return invitation(visit);
  const query = await lookUpQuery(collection, state, visit.signal);
  const hits = new Hits(visit, query.source, { markable: true });

  const results = visit.show(REQUEST, async (now, signal) => {
    const request = requestOf(collection, now);
    /** @type {SearchResult} */
    const result = await collection.json("search", { body: request, signal });
    const about = [result.method, result.space, result.generation && `generation ${shortId(result.generation)}`];
    return [
      notes(result.notes),
      result.hits.length
        ? hits.draw(request, result, signal)
        : empty("No hits", "Take a filter away, or search more widely."),
      h("footer", "", result.more && showMore(visit), h("p", "muted", about.filter(Boolean).join(" · "))),
    ];
  });

  const toolbar = h(
    "div",
    "toolbar sticky",
    filtersOf(visit),
    groupingSwitch(visit),
    h("span", "push"),
    visit.may("write") && button([icon("save"), "Save"], () => askToSave(visit, query.name)),
    exportButton(visit, "search.csv", "hits.csv", () => requestOf(collection, visit.state)),
  );
  const right = h("section", { "aria-label": "Hits" }, toolbar, results, marksBar(visit));
  return h("div", "workbench", queryPanel(visit, query), right);
}

/** @param {Visit} visit */
function invitation(visit) {
  const { collection } = visit;
  const options = uploadOptions(collection);
  const kinds = collection.takesShapes
    ? `A volume that is registered to ${collection.info.space}, an SWC skeleton, a mask or a colour-depth MIP.`
    : "An image of the same kind as the collection's.";
  const browse = h("a", { class: "button", href: collection.link("browse") }, "Pick from the gallery");
  const actions = h("div", "row", searchByFile(visit, "primary", options.read), browse);
  const advice = `${kinds} It is not added to the collection.`;
  return h("div", "drop-zone", empty("Drop a file to search with it", advice, actions), options.element);
}

/** @param {Visit} visit @param {string} name */
function askToSave(visit, name) {
  const { collection, state } = visit;
  const title = h("input", { required: true, maxlength: 512, value: [name, ...(state.regions ?? [])].join(" · ") });
  const fields = field(
    "Title",
    title,
    "Its hits are kept as they are now. All who can read the collection will see it.",
  );
  askHowMany(visit, { heading: "Save this search", action: "Save search", fields }, SAVED_HITS, async (limit) => {
    const body = { title: title.value, request: { ...requestOf(collection, state), limit } };
    await collection.json("saved-searches", { body });
    toast("The search is kept under Saved.");
  });
}
