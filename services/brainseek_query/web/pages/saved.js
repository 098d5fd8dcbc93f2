import { ApiError } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, moment, shortId } from "../core/format.js";
import { button } from "../parts/controls.js";
import { documentList } from "../parts/documents.js";
import { icon } from "../parts/icons.js";
import { empty, notes } from "../parts/messages.js";
import { Hits } from "./search/hits.js";
import { lookUpQuery, stateOf } from "./search/request.js";

/** @import { Visit } from "../core/visit.js" */

/** @param {Visit} visit */
export function savedPage(visit) {
  if (visit.state.id) return savedSearch(visit, `saved-searches/${encodeURIComponent(visit.state.id)}`);
  const advice = visit.may("write")
    ? "Press Save above the hits of a search, to keep them as they are."
    : "Your key cannot save. The address of a search holds all of it, so a bookmark will do.";
  const list = documentList(visit, "saved-searches", empty("No search has been saved", advice));
  return h("div", "narrow stack", h("h1", "", "Saved searches"), list);
}

/** @param {Visit} visit @param {string} path */
async function savedSearch(visit, path) {
  const { collection, signal } = visit;
  /** @type {SavedSearch} */
  const { title, created_at, request, result } = await collection.json(path, { signal });
  const state = { ...stateOf(request), limit: undefined };
  const query = await lookUpQuery(collection, state, signal).catch((error) => {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  });

  const now = collection.info.methods.find(({ name }) => name === result.method)?.generation;
  const remarks = [
    ...(query ? [] : ["The query is no longer on the server, so the hits cannot be shown beside it."]),
    ...(now === result.generation ? [] : ["The model has been refitted since, so a new search may give other hits."]),
  ];
  const about = [
    query?.name,
    counted(result.hits.length, "hit"),
    state.regions?.join(", "),
    result.method,
    `generation ${shortId(result.generation ?? "")}`,
  ];
  return [
    h(
      "div",
      "hero",
      h("div", "", h("h1", "", title), h("p", "muted", [...about, moment(created_at)].filter(Boolean).join(" · "))),
      button([icon("download"), "Export CSV"], () => collection.download(`${path}/hits.csv`, `${title}.csv`)),
      query &&
        h("a", { class: "button primary", href: collection.link("search", state) }, icon("search"), "Search again"),
    ),
    notes([...remarks, ...result.notes]),
    new Hits(visit, query?.source).draw(query ? state : { regions: state.regions }, result, signal),
  ];
}
