import { pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { counted, flies, percent } from "../core/format.js";
import { cardGrid, imageCard } from "../parts/cards.js";
import { button, field, form, select, toggle } from "../parts/controls.js";
import { CHOICE, filtersOf } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { empty, notes } from "../parts/messages.js";
import { neuropilField } from "../parts/neuropils.js";
import { groupingSwitch, pagingOf, showMore } from "../parts/paging.js";
import { NeuropilMap } from "../pictures/neuropil-map.js";

/** @import { Visit } from "../core/visit.js" */

const REQUEST = /** @type {const} */ (["expression", "sparsest_first", "group_by", "limit", ...CHOICE]);

/** @param {Visit} visit */
export function anatomyPage(visit) {
  const { collection } = visit;
  const request = () => ({ ...pick(visit.state, REQUEST), ...pagingOf(collection, visit.state) });
  const total = h("span", { class: "muted push", role: "status" });
  const exportCsv = button([icon("download"), "Export CSV"], () =>
    collection.download("anatomy.csv", "anatomy.csv", request()),
  );

  const results = visit.show(REQUEST, async ({ expression }, signal) => {
    [total.textContent, exportCsv.hidden] = ["", !expression];
    if (!expression) return empty("Where should the staining be?", "Click a neuropil on the map to start.");
    /** @type {AnatomyResult} */
    const result = await collection.json("anatomy", { body: request(), signal });
    total.textContent = counted(result.total, request().group_by ? "line" : "image");
    const cards = result.hits.map((hit) => {
      const shares = Object.entries(hit.staining).map(([name, share]) => h("span", "tag", `${name} ${percent(share)}`));
      const overall = hit.overall !== null && h("span", "muted", `overall ${percent(hit.overall)}`);
      return imageCard(collection, hit, collection.hasLines && flies(hit.flies), h("div", "tags", shares, overall));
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
  return h("div", "workbench", builder(visit), h("section", "", toolbar, results));
}

/** Writes the expression for those who would rather click. @param {Visit} visit */
function builder(visit) {
  const { collection } = visit;
  const { atlas } = collection;
  if (!atlas) return null;
  const joint = select(["and", "or", "and not"], { "aria-label": "Joined by" });
  const comparison = select(
    [
      [">=", "at least"],
      ["<=", "at most"],
    ],
    { "aria-label": "Comparison" },
  );
  const share = h("input", {
    type: "number",
    min: 0,
    max: 100,
    step: "any",
    value: 5,
    "aria-label": "Percent stained",
  });
  const expression = h("textarea", {
    rows: 3,
    spellcheck: "false",
    placeholder: "AL > 5% and not (MB > 1% or LH_R >= 2%)",
  });
  expression.onchange = () => visit.change({ expression: expression.value.trim(), limit: undefined });
  expression.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    expression.blur();
    expression.focus();
  };

  const add = (/** @type {string[]} */ regions) => {
    const quoted = atlas.condense(regions).map((name) => (/^\w+$/.test(name) ? name : `"${name}"`));
    const terms = quoted.map((name) => `${name} ${comparison.value} ${share.value || 0}%`);
    const [before, joined] = [expression.value.trim(), terms.length > 1 ? `(${terms.join(" and ")})` : terms[0]];
    // AND binds more tightly than OR, and a click is meant to apply to all that went before.
    const grouped = joint.value !== "or" && / or [^)]*$/i.test(before) ? `(${before})` : before;
    visit.change({ expression: before ? `${grouped} ${joint.value} ${joined}` : joined, limit: undefined });
  };
  const map = new NeuropilMap(collection, atlas, undefined, add);
  const typed = neuropilField(atlas, "Or type a neuropil");
  typed.input.required = true;
  function addTyped() {
    add(atlas?.find(typed.input.value) ?? []);
    typed.input.value = "";
  }

  visit.watch(["expression"], (state) => {
    expression.value = state.expression ?? "";
    joint.hidden = !state.expression;
    map.mark(atlas.expand(expression.value.match(/(?<=")[^"]+(?=")|\w+/g) ?? []));
  });
  return h(
    "aside",
    "panel",
    h("h1", "", "Search by anatomy"),
    h("h3", "", "The next condition"),
    h("div", "row", joint, comparison, share, "% stained in"),
    map.element,
    form("row", addTyped, h("span", "grow", typed.element), h("button", "", icon("plus"), "Add")),
    field("All conditions", expression, "You can edit this. It takes and, or, not and brackets."),
    h(
      "div",
      "row",
      button("Start again", () => visit.change({ expression: undefined })),
    ),
  );
}
