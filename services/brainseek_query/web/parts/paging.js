import { button, toggle } from "./controls.js";

/** @import { Visit } from "../core/visit.js" */

const HITS_AT_A_TIME = 24;

/**
 * One card per line, unless the address says otherwise.
 * @param {Visit["collection"]} collection @param {State} state
 */
export function pagingOf({ hasLines }, { group_by = hasLines ? "line" : null, limit = HITS_AT_A_TIME }) {
  return { group_by, limit };
}

/** @param {Visit} visit */
export function groupingSwitch(visit) {
  if (!visit.collection.hasLines) return null;
  const { input, element } = toggle("One per line", (on) => visit.change({ group_by: on ? undefined : null }));
  visit.watch(["group_by"], (state) => {
    input.checked = Boolean(pagingOf(visit.collection, state).group_by);
  });
  return element;
}

/** @param {Visit} visit */
export function showMore(visit) {
  return button("Show more", () =>
    visit.adjust({ limit: pagingOf(visit.collection, visit.state).limit + HITS_AT_A_TIME }),
  );
}
