import { go } from "../core/address.js";
import { fill, h, onKeys } from "../core/dom.js";
import { shortId } from "../core/format.js";
import { button, field, form, iconButton, section, select, table, toggle } from "../parts/controls.js";
import { documentList } from "../parts/documents.js";
import { attempt, empty } from "../parts/messages.js";
import { neuropilField } from "../parts/neuropils.js";
import { Comparison } from "../pictures/comparison.js";

/** @import { Visit } from "../core/visit.js" */

const GRADES = ["No match", "Partial match", "Full match"];

/** @param {Visit} visit */
export function ratingsPage(visit) {
  if (visit.state.id) return ratingPage(visit, `ratings/${encodeURIComponent(visit.state.id)}`);
  const none =
    !visit.may("write") && empty("Nothing has been rated", "It takes a key that may write to start a rating.");
  return h(
    "div",
    "narrow stack",
    h("h1", "", "Rate results"),
    h("p", "muted", "Judge the hits of queries drawn at random, to learn how good the search is on your images."),
    documentList(visit, "ratings", none),
    visit.may("write") && section("Start a rating", newRating(visit)),
  );
}

/** @param {Visit} visit */
function newRating({ collection, caller }) {
  const { atlas } = collection;
  const title = h("input", { required: true, maxlength: 512, value: `Rated by ${caller.name}` });
  const queries = h("input", { type: "number", required: true, min: 1, max: 200, value: 20 });
  const hits = h("input", { type: "number", required: true, min: 1, max: 30, value: 10 });
  const method = select(collection.methods.map(({ name }) => name));
  const where = atlas && neuropilField(atlas, "The whole brain");
  const perLine = toggle("One hit per line");
  async function start() {
    const body = {
      title: title.value,
      queries: queries.valueAsNumber,
      hits: hits.valueAsNumber,
      method: method.value,
      regions: where?.input.value ? atlas?.condense(atlas.find(where.input.value)) : [],
      group_by: perLine.input.checked ? "line" : null,
    };
    go(collection.link("ratings", { id: (await collection.json("ratings", { body })).id }));
  }
  return form(
    "stack",
    start,
    field("Title", title),
    h(
      "div",
      "fields",
      field("Queries", queries),
      field("Hits of each", hits),
      field("Method", method),
      where && field("Neuropil", where.element),
    ),
    h("div", "row spread", h("button", "primary", "Draw the queries"), collection.hasLines && perLine.element),
  );
}

/** Names and scores are left out, so that they cannot sway the judgement. @param {Visit} visit @param {string} path */
async function ratingPage(visit, path) {
  const { collection, signal } = visit;
  /** @type {Rating} */
  const rating = await collection.json(path, { signal });
  const pairs = rating.searches.flatMap(({ query, hits }, search) =>
    hits.map(({ image, grade }, rank) => ({ query, hit: image, grade, search, rank })),
  );
  const comparison = new Comparison(collection, rating.regions, signal);
  const [place, measures, tally] = [h("span", "muted"), h("div"), h("span", { class: "muted", role: "status" })];
  const bar = h("progress", { max: pairs.length, "aria-label": "Rated" });
  let at = Math.max(
    0,
    pairs.findIndex(({ grade }) => grade === null),
  );
  let saving = Promise.resolve();

  function move(/** @type {number} */ by) {
    at = Math.min(pairs.length - 1, Math.max(0, at + by));
    const { query, hit, grade, search, rank } = pairs[at];
    comparison.show({ source: { image: query } }, hit);
    place.textContent = `Query ${search + 1} of ${rating.searches.length}, hit ${rank + 1}`;
    for (const [each, element] of buttons.entries()) element.ariaPressed = String(each === grade);
  }

  function report(/** @type {Rating} */ { searches, measures: rows }) {
    bar.value = searches.flatMap(({ hits }) => hits).filter(({ grade }) => grade !== null).length;
    tally.textContent =
      bar.value === pairs.length ? `All ${pairs.length} are rated` : `${bar.value} of ${pairs.length} rated`;
    const cells = rows.map((row) => [
      row.k,
      row.searches,
      ...[row.precision, row.full_precision, row.ndcg].map((value) => value.toFixed(3)),
    ]);
    const headings = ["First k hits", "Queries", "Precision", "Precision, full matches only", "nDCG"];
    fill(measures, rows.length ? table(headings, cells) : h("p", "muted", "They appear as you rate."));
  }

  /** The next pair comes at once. Grades are sent in turn, and one that fails is asked for again. */
  function rate(/** @type {number} */ grade) {
    if (!visit.may("write")) return;
    const [pair, rated, before] = [pairs[at], at, pairs[at].grade];
    const body = { query: pair.query, hit: pair.hit, grade };
    const send = () =>
      collection.json(path, { method: "PATCH", body }).then(report, (error) => {
        pair.grade = before;
        move(rated - at);
        throw error;
      });
    pair.grade = grade;
    saving = saving.then(() => attempt(send));
    move(1);
  }

  const buttons = GRADES.map((text, grade) =>
    button([h("kbd", "", grade + 1), text], () => rate(grade), { class: "grade", disabled: !visit.may("write") }),
  );
  const arrows = { ArrowLeft: () => move(-1), ArrowRight: () => move(1) };
  const depth = { ArrowUp: () => comparison.step(-1), ArrowDown: () => comparison.step(1) };
  onKeys({ 1: () => rate(0), 2: () => rate(1), 3: () => rate(2), ...arrows, ...depth }, signal);
  move(0);
  report(rating);
  const where = rating.regions.length ? `Judge only ${rating.regions.join(", ")}` : "Judge the whole image";
  const about = `${where} · ${rating.method} · generation ${shortId(rating.generation)}`;
  return h(
    "div",
    "stack rating",
    h("div", "hero", h("div", "", h("h1", "", rating.title), h("p", "muted", about)), tally, bar),
    comparison.element,
    h(
      "div",
      "row centred",
      iconButton("previous", "Previous pair", () => move(-1)),
      buttons,
      iconButton("next", "Next pair", () => move(1)),
    ),
    h("p", "centred", place),
    section("Measures", measures),
  );
}
