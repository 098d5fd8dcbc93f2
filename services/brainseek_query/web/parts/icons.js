import { svg } from "../core/dom.js";

const STROKES = {
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5 14 14",
  good: "m3 8.5 3.5 3.5L13 4.5",
  close: "m4 4 8 8m0-8-8 8",
  download: "M8 2v8.5M4.5 7 8 10.5 11.5 7M3 13.5h10",
  upload: "M8 10.5V2M4.5 5.5 8 2l3.5 3.5M3 13.5h10",
  previous: "M10 3 5 8l5 5",
  next: "m6 3 5 5-5 5",
  filter: "M2 4h12M4.5 8h7M6.5 12h3",
  save: "M4 2.5h8v11l-4-3-4 3z",
  enlarge: "M9.5 2.5h4v4m0-4L9.5 6.5M6.5 13.5h-4v-4m0 4 4-4",
  mirror: "M8 2v12M5.5 4.5 2 11.5h3.5zM10.5 4.5l3.5 7h-3.5z",
  warning: "M8 2.5 1.8 13.5h12.4zM8 6.5v3m0 2v.1",
  plus: "M8 3v10M3 8h10",
};

/** @typedef {keyof typeof STROKES} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: STROKES[name] }));
}
