import { afterPause, fill, h } from "../../core/dom.js";
import { field, iconButton, select } from "../../parts/controls.js";
import { neuropilAdder } from "../../parts/neuropils.js";
import { NeuropilMap } from "../../pictures/neuropil-map.js";
import { namesIn, readConditions, writeConditions } from "./conditions.js";

/** @import { StainingCondition } from "./conditions.js" */

const USUAL = { joint: "and", comparison: ">=", percent: 5 };
const OPENINGS = Object.entries({ "": "with", not: "not" });
const JOINTS = ["and", "or", "and not", "or not"];
const COMPARISONS = Object.entries({ ">=": "at least", "<=": "at most", ">": "over", "<": "under" });
const EXAMPLE = "AL > 5% and not (MB > 1% or LH_R >= 2%)";

/**
 * Writes the expression for those who would rather click.
 * @param {import("../../core/visit.js").Visit} visit @param {import("../../core/atlas.js").Atlas} atlas
 */
export function builder(visit, atlas) {
  const search = (/** @type {string} */ expression) => visit.change({ expression, limit: undefined });
  const rows = h("div", "conditions");
  /** What the rows stand for. @type {StainingCondition[] | undefined} */
  let conditions;
  const rowsEdited = afterPause(() => visit.adjust({ expression: writeConditions(conditions ?? []) }), 200);

  /** @param {StainingCondition} condition @param {number} at */
  function row(condition, at) {
    const { name } = condition;
    const joint = select(at ? JOINTS : OPENINGS, { "aria-label": `Before ${name}` });
    const comparison = select(COMPARISONS, { "aria-label": `Comparison for ${name}` });
    const percent = h("input", { type: "number", min: 0, max: 100, step: "any", "aria-label": `Percent of ${name}` });
    [joint.value, comparison.value, percent.valueAsNumber] = [condition.joint, condition.comparison, condition.percent];
    function edit() {
      Object.assign(condition, {
        joint: joint.value,
        comparison: comparison.value,
        percent: percent.valueAsNumber || 0,
      });
      rowsEdited();
    }
    const remove = iconButton("close", `Remove ${name}`, () =>
      search(writeConditions(conditions?.toSpliced(at, 1) ?? [])),
    );
    return h(
      "div",
      { oninput: edit },
      joint,
      h("b", { title: atlas.title(name) }, name),
      comparison,
      percent,
      "%",
      remove,
    );
  }

  function addOrRemove(/** @type {string[]} */ regions) {
    const names = atlas.condense(regions);
    const added = names.map((name) => ({ ...USUAL, name }));
    if (!conditions) return search(`(${visit.state.expression}) and ${writeConditions(added)}`);
    const others = conditions.filter(({ name }) => !names.includes(name));
    search(writeConditions(others.length < conditions.length ? others : [...conditions, ...added]));
  }
  const map = new NeuropilMap(visit.collection, atlas, undefined, addOrRemove);

  const text = h("input", { spellcheck: "false", placeholder: EXAMPLE, onchange: () => search(text.value.trim()) });
  visit.watch(["expression"], ({ expression = "" }) => {
    text.value = expression;
    map.mark(atlas.expand(namesIn(expression)));
    if (conditions && writeConditions(conditions) === expression) return; // the rows wrote it, and keep the focus
    conditions = readConditions(expression);
    fill(rows, conditions?.map(row));
  });
  return h(
    "aside",
    "panel",
    h("h1", "", "Search by anatomy"),
    h("p", "muted", "Images by how much of some neuropils is stained."),
    map.element,
    neuropilAdder(atlas, addOrRemove),
    rows,
    field("Expression", text, 'You can type here, with brackets too. Without them, "and" comes before "or".'),
  );
}
