import { h } from "../core/dom.js";
import { icon } from "./icons.js";
import { attempt } from "./messages.js";

/**
 * A button that is busy while its action lasts, and reports its failure.
 * @param {Child} label @param {() => unknown} action @param {Record<string, unknown>} [properties]
 */
export function button(label, action, properties = {}) {
  const element = h("button", { type: "button", ...properties }, label);
  element.onclick = () => busyWith(element, action);
  return element;
}

/**
 * @param {import("./icons.js").IconName} name @param {string} label @param {() => unknown} action
 */
export function iconButton(name, label, action) {
  return button(icon(name), action, { class: "plain", title: label, "aria-label": label });
}

/** @param {string} className @param {() => unknown} action @param {Child[]} children */
export function form(className, action, ...children) {
  const element = h("form", className, children);
  element.onsubmit = (event) => {
    event.preventDefault();
    busyWith(event.submitter ?? element, action);
  };
  return element;
}

/** @param {Element} element @param {() => unknown} action */
async function busyWith(element, action) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  await attempt(action);
  element.ariaBusy = "false";
}

/** @param {string} label @param {Child} control @param {string} [hint] */
export function field(label, control, hint) {
  return h("label", "field", h("span", "", label), control, hint && h("small", "", hint));
}

/** @param {string} label @param {(on: boolean) => void} [onChange] */
export function toggle(label, onChange, checked = false) {
  const input = h("input", { type: "checkbox", role: "switch", checked, onchange: () => onChange?.(input.checked) });
  return { input, element: h("label", "switch", input, label) };
}

/**
 * @param {(string | [string, string])[]} options Values, or values with their labels.
 * @param {Record<string, unknown>} [properties]
 */
export function select(options, properties = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h("select", properties, ...pairs.map(([value, label]) => new Option(label, value)));
}

/**
 * A row of buttons, of which one is down.
 * @template {string} Value
 * @param {string} label @param {[Value, string][]} options @param {(value: Value) => void} onChoose
 */
export function segments(label, options, onChoose, chosen = options[0][0]) {
  const buttons = options.map(([value, text]) =>
    button(text, () => {
      set(value);
      onChoose(value);
    }),
  );
  function set(/** @type {string} */ value) {
    for (const [at, each] of buttons.entries()) each.ariaPressed = String(options[at][0] === value);
  }
  set(chosen);
  const hidden = options.length < 2;
  return { set, element: h("div", { class: "segments", role: "group", "aria-label": label, hidden }, buttons) };
}

/**
 * @param {string} label @param {{min: number, max: number, step?: number | "any", value?: number}} range
 * @param {(value: number) => string} describe @param {(value: number) => void} onInput
 */
export function slider(label, { value, ...range }, describe, onInput) {
  const [input, readout] = [h("input", { type: "range", "aria-label": label, ...range }), h("output")];
  function set(/** @type {number} */ to) {
    input.valueAsNumber = to;
    readout.value = input.ariaValueText = describe(input.valueAsNumber);
  }
  input.oninput = () => {
    set(input.valueAsNumber);
    onInput(input.valueAsNumber);
  };
  set(value ?? range.min);
  return { input, set, element: h("div", "slider", h("span", "", label), input, readout) };
}

/** A choice that can be taken back. @param {string} text @param {() => void} onRemove @param {Child} [detail] */
export function chip(text, onRemove, detail) {
  const properties = { class: "chip", "aria-label": `Remove ${text}` };
  return button([h("b", "", text), detail && h("span", "", detail), icon("close")], onRemove, properties);
}

/** A button that unfolds a panel. @param {Child} label @param {Child[]} content */
export function menu(label, ...content) {
  const summary = h("summary", "button", label);
  const element = h("details", "menu", summary, h("div", { class: "menu-panel", tabindex: -1 }, content));
  element.addEventListener("focusout", ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && element.contains(relatedTarget))) element.open = false;
  });
  element.onkeydown = ({ key }) => {
    if (key !== "Escape") return;
    element.open = false;
    summary.focus();
  };
  return element;
}

/** Opens a dialog that lasts until it is closed or `signal` ends. @param {Child} content @param {AbortSignal} signal */
export function openDialog(content, signal, properties = {}) {
  const dialog = h("dialog", properties, content);
  dialog.addEventListener("close", () => dialog.remove());
  signal.addEventListener("abort", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {Child[]} */ cells) =>
    h("tr", "", ...cells.map((cell) => h(tag, "", cell)));
  return h("table", "", h("thead", "", row("th", headings)), h("tbody", "", ...rows.map((cells) => row("td", cells))));
}

/** @param {string} title @param {Child[]} content */
export function section(title, ...content) {
  return h("section", { class: "box", "aria-label": title }, h("h2", "", title), content);
}

let lists = 0;

/** A text field with suggestions. @param {Record<string, unknown>} properties */
export function suggesting(properties) {
  const list = h("datalist", { id: `suggestions-${lists++}` });
  const input = h("input", { list: list.id, autocomplete: "off", spellcheck: "false", ...properties });
  return { input, list, element: h("span", "suggesting", input, list) };
}
