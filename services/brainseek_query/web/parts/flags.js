import { h } from "../core/dom.js";
import { icon } from "./icons.js";

/** Each quality flag's label and meaning. @type {Record<string, [string, string] | undefined>} */
export const FLAGS = {
  "no-staining": ["No staining", "Next to nothing is stained."],
  overstained: ["Overstained", "Much of the brain is stained or saturated."],
  "reference-stain": ["Reference stain", "This looks like the reference channel, and not the signal."],
  "outside-brain": ["Outside the brain", "Most of the signal lies outside the brain."],
  "poor-registration": ["Poor registration", "The reference channel does not fit the template."],
  "low-registration-score": ["Low registration score", "Its registration score is far below that of the others."],
  copy: ["Copy", "Another image has the same voxels."],
  "unlike-line": ["Unlike its line", "It differs from its line's other flies, and may be mislabelled."],
};

/** @param {string[]} flags */
export function flagBadges(flags) {
  return flags.map((flag) => {
    const [label, title] = FLAGS[flag] ?? [flag];
    return h("span", { class: "badge warning", title }, icon("warning"), label);
  });
}
