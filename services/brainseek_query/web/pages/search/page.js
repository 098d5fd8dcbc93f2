import { isEmpty } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { shortId } from "../../core/format.js";
import { button, field, form, openDialog } from "../../parts/controls.js";
import { filtersOf } from "../../parts/filters.js";
import { icon } from "../../parts/icons.js";
import { empty, notes, toast } from "../../parts/messages.js";
import { groupingSwitch, showMore } from "../../parts/paging.js";
import { searchByFile, uploadOptions } from "../../parts/uploads.js";
import { Hits } from "./hits.js";
import { marksBar } from "./marks.js";
import { queryPanel } from "./panel.js";
import { lookUpQuery, queryOf, REQUEST, requestOf } from "./request.js";

/** @import { Visit } from "../../core/visit.js" */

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

  const exportCsv = () => collection.download("search.csv", "hits.csv", requestOf(collection, visit.state));
  const toolbar = h(
    "div",
    "toolbar sticky",
    filtersOf(visit),
    groupingSwitch(visit),
    h("span", "push"),
    visit.may("write") && button([icon("save"), "Save"], () => askToSave(visit, query.name)),
    button([icon("download"), "Export CSV"], exportCsv),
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
function askToSave({ collection, state, signal }, name) {
  const title = h("input", { required: true, maxlength: 512, value: [name, ...(state.regions ?? [])].join(" · ") });
  async function save() {
    const body = { title: title.value, request: requestOf(collection, state) };
    await collection.json("saved-searches", { body });
    dialog.close();
    toast("The search is kept under Saved.");
  }
  const content = form(
    "stack",
    save,
    h("h2", "", "Save this search"),
    field("Title", title, "Its hits are kept as they are now. All who can read the collection will see it."),
    h(
      "div",
      "row",
      h("button", "primary", "Save search"),
      button("Cancel", () => dialog.close()),
    ),
  );
  const dialog = openDialog(content, signal, { class: "small", "aria-label": "Save this search" });
  title.select();
}
