import { AXES } from "../core/atlas.js";
import { fill, h } from "../core/dom.js";
import { length } from "../core/format.js";
import { slider } from "../parts/controls.js";
import { Figure, viewSwitch } from "./figure.js";
import { paint, Volume } from "./volume.js";

/**
 * The original's voxels, slice by slice, with contrast controls.
 * @param {import("../core/collection.js").Collection} collection @param {Source} source @param {AbortSignal} signal
 * @param {{view: View, position?: number}} [start]
 */
export async function sliceViewer(collection, source, signal, start = { view: "front" }) {
  const volume = await Volume.load(collection, source, signal);
  const { grid, calibrated } = volume;
  const [figure, stepper] = [new Figure(collection, `${source.image ?? "upload"} slice`), h("div", "grow")];
  let { view } = start;
  let position = 0;

  const [min, dark, bright, brightest] = volume.quantiles([0, 0.01, 0.9995, 1]);
  const max = Math.max(brightest, min + Number.EPSILON);
  const level = (/** @type {string} */ label, /** @type {number} */ value) =>
    slider(label, { min, max, step: "any", value }, (at) => String(Number(at.toPrecision(3))), draw);
  const [black, white] = [level("Black", dark), level("White", bright > dark ? bright : max)];

  function draw() {
    const plane = volume.project(view, [position, position]);
    figure.show(paint([plane], [black.input.valueAsNumber, white.input.valueAsNumber]));
  }

  function turn(/** @type {View} */ to, /** @type {number | undefined} */ wanted = undefined) {
    view = to;
    const [sight] = AXES[view];
    const [count, step, origin] = [grid.shape[sight], grid.voxel[sight], grid.origin[sight]];
    const describe = (/** @type {number} */ slice) => {
      const where = calibrated ? ` · ${"zyx"[sight]} = ${length(origin + (slice - 1) * step, step >= 200)}` : "";
      return `${slice} of ${count}${where}`;
    };
    const move = (/** @type {number} */ slice) => {
      position = origin + (slice - 1) * step;
      draw();
    };
    const value = wanted === undefined ? Math.ceil(count / 2) : 1 + Math.round((wanted - origin) / step);
    const slices = slider("Slice", { min: 1, max: count, value }, describe, move);
    fill(stepper, count > 1 && slices.element);
    figure.element.onwheel = (event) => {
      if (count === 1) return;
      event.preventDefault();
      slices.set(slices.input.valueAsNumber + Math.sign(event.deltaY));
      move(slices.input.valueAsNumber);
    };
    figure.turn(view).resize(grid.extent(view), calibrated);
    move(value);
  }

  turn(view, start.position);
  const moving = h("div", "row", viewSwitch(collection, turn, view), stepper);
  return h("div", "stack slices", figure.element, moving, h("div", "halves", black.element, white.element));
}
