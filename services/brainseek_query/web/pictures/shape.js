import { h } from "../core/dom.js";
import { Figure, viewSwitch } from "./figure.js";

/**
 * A shape on the brain, in the colours of its depth. A skeleton in another template shows by lying askew.
 * @param {import("../core/collection.js").Collection} collection @param {Shape | undefined} shape
 */
export function shapeViewer(collection, shape) {
  const figure = new Figure(collection, "shape");
  const turn = (/** @type {View} */ view) => figure.turn(view).show(collection.picture({ shape, view }));
  turn("front");
  const space = h("span", "muted", `Taken to be in ${collection.info.space}`);
  return h("div", "stack", figure.element, h("div", "row spread", viewSwitch(collection, turn), space));
}
