import { fill, h } from "../core/dom.js";
import { button, chip, menu, suggesting } from "./controls.js";
import { FLAGS } from "./flags.js";
import { icon } from "./icons.js";

export const CHOICE = /** @type {const} */ (["filters", "with_flags", "without_flags"]);
const FEW_VALUES = 12;
const ORDERED = /^(-?[\d.]+|\d{4}-\d\d-\d\d.*)$/;

/** Filters by metadata and quality flags: a menu, and a chip for each that is on. */
export class Filters {
  /** @type {Choice} */
  #choice = {};
  /** What brings each control of the menu up to date. @type {(() => void)[]} */
  #updates = [];
  #chips = h("span", "chips");
  #onChange;

  /** @param {Facets} facets @param {(choice: Choice) => void} onChange */
  constructor(facets, onChange, label = "Filter") {
    this.#onChange = onChange;
    const rows = Object.entries(facets.fields).map(([name, counts]) => row(name, this.#controlsFor(name, counts)));
    if (Object.keys(facets.flags).length) rows.push(row("quality", this.#flagControls(facets.flags)));
    this.element = h("span", "filters", rows.length > 0 && menu([icon("filter"), label], rows), this.#chips);
  }

  /** @param {Choice} choice */
  set({ filters = {}, with_flags, without_flags }) {
    this.#choice = { filters, with_flags, without_flags };
    const flagChip = (/** @type {"with_flags" | "without_flags"} */ key, /** @type {string} */ text) =>
      this.#choice[key]?.length ? chip(text, () => this.#change({ [key]: [] }), this.#choice[key].join(", ")) : null;
    fill(
      this.#chips,
      Object.entries(filters).map(([name, condition]) => chip(name, () => this.#filter(name), inWords(condition))),
      flagChip("with_flags", "flagged"),
      flagChip("without_flags", "without flag"),
    );
    for (const update of this.#updates) update();
  }

  /** @param {Choice} changes */
  #change(changes) {
    this.#onChange({ ...this.#choice, ...changes });
  }

  /** @param {string} name @param {Condition} [condition] */
  #filter(name, condition) {
    const { [name]: _, ...others } = this.#choice.filters ?? {};
    this.#change({ filters: condition ? { ...others, [name]: condition } : others });
  }

  /** @param {string} name @param {Record<string, number>} counts */
  #controlsFor(name, counts) {
    const values = Object.keys(counts);
    const chosen = () => [this.#choice.filters?.[name]].flat().filter((each) => typeof each === "string");
    const choose = (/** @type {string[]} */ to) => this.#filter(name, to.length ? to : undefined);
    if (values.length <= FEW_VALUES) return values.map((value) => this.#option(value, counts[value], chosen, choose));
    if (values.every((value) => ORDERED.test(value))) return this.#range(name);
    const { input, list, element } = suggesting({ placeholder: "Type a value", "aria-label": name });
    list.append(...values.map((value) => new Option(value)));
    input.onchange = () => {
      if (input.value) choose([...chosen(), input.value]);
      input.value = "";
    };
    return element;
  }

  /** @param {string} name */
  #range(name) {
    const [from, to] = ["from", "to"].map((end) => h("input", { placeholder: end, "aria-label": `${name} ${end}` }));
    from.onchange = to.onchange = () => {
      const range = { min: from.value || undefined, max: to.value || undefined };
      this.#filter(name, range.min || range.max ? range : undefined);
    };
    this.#updates.push(() => {
      const { min = "", max = "" } = Object(this.#choice.filters?.[name]);
      [from.value, to.value] = [min, max];
    });
    return [from, to];
  }

  /** @param {Record<string, number>} counts */
  #flagControls(counts) {
    const hidden = () => this.#choice.without_flags ?? [];
    const shown = () => this.#choice.with_flags ?? [];
    const hide = (/** @type {string[]} */ without_flags) => this.#change({ without_flags, with_flags: [] });
    const show = (/** @type {string[]} */ with_flags) => this.#change({ with_flags, without_flags: [] });
    return [
      this.#option("any", undefined, hidden, hide, "Hide flagged images"),
      Object.entries(counts).map(([flag, count]) => this.#option(flag, count, shown, show, FLAGS[flag]?.[0])),
    ];
  }

  /**
   * @param {string} value @param {number | undefined} count
   * @param {() => string[]} chosen @param {(values: string[]) => void} choose
   */
  #option(value, count, chosen, choose, label = value) {
    const element = button([label, count && h("small", "", count.toLocaleString("en"))], () =>
      choose(toggled(chosen(), value)),
    );
    this.#updates.push(() => element.setAttribute("aria-pressed", String(chosen().includes(value))));
    return element;
  }
}

/** The filters of a page, which live in its address. @param {import("../core/visit.js").Visit} visit */
export function filtersOf(visit) {
  const filters = new Filters(visit.collection.facets, (choice) => visit.change(choice));
  visit.watch(CHOICE, (state) => filters.set(state));
  return filters.element;
}

/** The list without the value if it has it, or else with it. @param {string[]} values @param {string} value */
export function toggled(values, value) {
  return values.includes(value) ? values.filter((other) => other !== value) : [...values, value];
}

/** @param {string} name @param {Child} controls */
function row(name, controls) {
  return h("div", { class: "facet", role: "group", "aria-label": name }, h("h3", "", name), h("div", "row", controls));
}

/** @param {Condition} condition @returns {string} */
function inWords(condition) {
  if (Array.isArray(condition)) return condition.join(" or ");
  if (typeof condition !== "object") return String(condition);
  if ("not" in condition) return `not ${inWords(condition.not)}`;
  const { min, max } = condition;
  return `${min === undefined ? "" : `from ${min}`} ${max === undefined ? "" : `to ${max}`}`.trim();
}
