// Saving and exporting a ranking, of which a page shows only the start.

import { h } from "../core/dom.js";
import { button, field, form, openDialog } from "./controls.js";
import { icon } from "./icons.js";

/** @import { Visit } from "../core/visit.js" */
/** @typedef {{label: string, usual: number, most: number}} Amount */

/** @type {Amount} */
export const EXPORTED_HITS = { label: "Number of hits", usual: 1000, most: 10_000 };

/**
 * Asks how far down the ranking to go, and then calls `keep`.
 * @param {Visit} visit @param {{heading: string, action: string, fields?: Child}} words @param {Amount} amount
 * @param {(limit: number) => Promise<unknown>} keep
 */
export function askHowMany(visit, { heading, action, fields }, { label, usual, most }, keep) {
  const value = Math.min(most, Math.max(usual, visit.state.limit ?? 0));
  const count = h("input", { type: "number", required: true, min: 1, max: most, value });
  const hint = `From the top of the ranking, whether on show or not. At most ${most.toLocaleString("en")}.`;
  const cancel = button("Cancel", () => dialog.close());
  const content = form(
    "stack",
    () => keep(count.valueAsNumber).then(() => dialog.close()),
    h("h2", "", heading),
    fields,
    field(label, count, hint),
    h("div", "row", h("button", "primary", action), cancel),
  );
  const dialog = openDialog(content, visit.signal, { class: "small", "aria-label": heading });
  dialog.querySelector("input")?.select();
}

/**
 * @param {Visit} visit @param {string} path @param {string} fileName @param {() => object} request
 * @param {Amount} amount
 */
export function exportButton(visit, path, fileName, request, amount = EXPORTED_HITS) {
  const download = (/** @type {number} */ limit) => visit.collection.download(path, fileName, { ...request(), limit });
  return button([icon("download"), "Export CSV"], () =>
    askHowMany(visit, { heading: "Export as CSV", action: "Export" }, amount, download),
  );
}
