import { fill, h, onKeys } from "../../core/dom.js";
import { flies, percent, score, titleOf } from "../../core/format.js";
import { live } from "../../core/visit.js";
import { facts } from "../../parts/cards.js";
import { button, iconButton, openDialog } from "../../parts/controls.js";
import { flagBadges } from "../../parts/flags.js";
import { icon } from "../../parts/icons.js";
import { Comparison } from "../../pictures/comparison.js";
import { markButtons, toggleMark } from "./marks.js";
import { mirrorBadge, verdict } from "./verdict.js";

/** @import { Visit } from "../../core/visit.js" */
/** @import { Query } from "../../pictures/comparison.js" */

/**
 * Shows the hit that the address names beside the query, for as long as it names one.
 * @param {Visit} visit @param {Query} query @param {SearchResult} result @param {boolean} markable
 * @param {AbortSignal} signal
 */
export function openHits(visit, query, result, markable, signal) {
  /** @type {AbortController | undefined} */
  let open;
  function follow() {
    const wanted = result.hits.some(({ image }) => image === visit.state.hit);
    if (wanted === Boolean(open)) return;
    open?.abort();
    open = wanted ? new AbortController() : undefined;
    if (open) judge(visit, query, result, markable, AbortSignal.any([signal, open.signal]));
  }
  visit.watch(["hit"], follow, signal);
}

/**
 * @param {Visit} visit @param {Query} query @param {SearchResult} result @param {boolean} markable
 * @param {AbortSignal} signal
 */
function judge(visit, query, result, markable, signal) {
  const [{ collection }, { hits }] = [visit, result];
  const comparison = new Comparison(collection, query.regions, signal);
  const [heading, marks, counter] = [h("div", "row grow"), h("div", "row"), h("span", "muted")];
  let [hit] = hits;

  const details = live(async (current) => {
    fill(marks, markable && markButtons(visit, hit.image, current, true));
    return h("div", "halves", facts(collection, await collection.image(hit.image, current)), likeness(collection, hit));
  }, signal);

  function show(/** @type {State} */ state) {
    hit = hits.find(({ image }) => image === state.hit) ?? hit;
    counter.textContent = `${hits.indexOf(hit) + 1} of ${hits.length}`;
    const title = h("h2", "", h("a", { href: collection.link("image", { image: hit.image }) }, titleOf(hit)));
    const ofLine = hit.metadata.line !== undefined && h("span", "muted", `${hit.image} · ${flies(hit.flies)}`);
    const rated = h("span", "score level", score(hit.score), verdict(hit, result));
    fill(heading, title, ofLine, rated, mirrorBadge(hit), flagBadges(hit.flags));
    comparison.show(query, hit.image, hit.mirrored);
    details.refresh();
  }

  const move = (/** @type {number} */ by) => visit.adjust({ hit: (hits[hits.indexOf(hit) + by] ?? hit).image });
  function forFiji() {
    const asked = query.shape ? { shape: query.shape } : { query: query.source };
    const body = { ...asked, hit: hit.image, mirrored: hit.mirrored };
    return collection.download("comparison.tif", `${titleOf(hit)} with query.tif`, body);
  }
  const top = h(
    "div",
    "row",
    iconButton("previous", "Previous hit", () => move(-1)),
    counter,
    iconButton("next", "Next hit", () => move(1)),
    heading,
    marks,
    collection.atlas && button([icon("download"), "TIFF for Fiji"], forFiji),
    iconButton("close", "Close", () => dialog.close()),
  );
  const keys = [
    ["← →", "other hits"],
    collection.hasSignals && ["↑ ↓", "through the depth"],
    markable && ["G B", "good, bad"],
  ];
  const help = h("p", "keys", ...keys.map((each) => each && [h("kbd", "", each[0]), each[1]]));
  const content = h(
    "div",
    { class: "stack", tabindex: -1, autofocus: true },
    top,
    comparison.element,
    details.element,
    help,
  );
  const dialog = openDialog(content, signal, { class: "large", "aria-label": "Hit beside the query" });
  dialog.addEventListener("close", () => signal.aborted || visit.adjust({ hit: undefined }));
  visit.watch(["hit"], show, signal);
  onKeys(
    {
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
      ArrowUp: () => comparison.step(-1),
      ArrowDown: () => comparison.step(1),
      g: () => markable && toggleMark(visit, hit.image, "good"),
      b: () => markable && toggleMark(visit, hit.image, "bad"),
    },
    signal,
  );
}

/** @param {Visit["collection"]} collection @param {Hit} hit */
function likeness({ atlas }, { regions }) {
  const bars = Object.entries(regions).map(([name, share]) => {
    const bar = h("span", "bar", h("i", { style: { width: `${100 * share}%` } }));
    return h("div", "", h("span", "", h("b", "", name), " ", atlas?.title(name)), bar, percent(share));
  });
  return bars.length > 0 && h("div", "", h("h3", "", "Most alike in"), h("div", "bars wide", bars));
}
