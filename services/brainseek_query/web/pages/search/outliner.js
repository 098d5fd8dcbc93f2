import { afterPause, h, svg } from "../../core/dom.js";
import { length } from "../../core/format.js";
import { button, slider, toggle } from "../../parts/controls.js";
import { Figure, pathOf } from "../../pictures/figure.js";
import { addLasso } from "../../pictures/lasso.js";

/** What a search by shape has no use for. @type {State} */
const OF_WHOLE_IMAGES = Object.fromEntries(
  "image upload line regions differ_elsewhere method like unlike good bad".split(" ").map((key) => [key, undefined]),
);

/**
 * Cuts a shape out of an image, by an outline and a range of depth.
 * @param {import("../../core/visit.js").Visit} visit @param {import("../../core/atlas.js").Atlas} atlas
 * @param {Source} source
 */
export function outliner(visit, { grid }, source) {
  const { collection } = visit;
  const figure = new Figure(collection, "outline").turn("front");
  const [left, top] = grid.corner;
  const [wanted, unwanted] = [svg("path", "outline"), svg("path", "outline avoided")];
  figure.layer.append(svg("g", { transform: `translate(${-left} ${-top})` }, wanted, unwanted));

  const [first, last] = grid.depth("front");
  const range = { min: Math.floor(first), max: Math.ceil(last) };
  const [near, far] = ["From depth", "To depth"].map((label) => slider(label, range, length, limitDepth));
  const depth = () => /** @type {Pair} */ ([near, far].map(({ input }) => input.valueAsNumber).sort((a, b) => a - b));
  const project = () => figure.show(collection.picture({ ...source, depth: depth() }));
  const searchAgain = afterPause(() => {
    const { shape } = visit.state;
    if (shape) visit.adjust({ shape: { ...shape, depth: depth() } });
  }, 200);
  function limitDepth() {
    project();
    searchAgain();
  }

  const avoiding = toggle("Outline what hits should not have");
  const forget = button("Forget it", () => visit.change({ avoid: undefined }));
  const more = h("div", "row spread", avoiding.element, forget);
  addLasso(figure, (corners) => {
    const outline = corners.map(([x, y]) => /** @type {Pair} */ ([Math.round(x + left), Math.round(y + top)]));
    const shape = { ...source, outline, depth: depth() };
    visit.change(avoiding.input.checked ? { avoid: shape } : { ...OF_WHOLE_IMAGES, shape });
  });

  visit.watch(["shape", "avoid"], ({ shape, avoid }) => {
    wanted.setAttribute("d", pathOf([shape?.outline ?? []]));
    unwanted.setAttribute("d", pathOf([avoid?.outline ?? []]));
    near.set(shape?.depth?.[0] ?? range.min);
    far.set(shape?.depth?.[1] ?? range.max);
    [more.hidden, forget.hidden, avoiding.input.checked] = [!shape, !avoid, false];
    project();
  });
  const advice = h("p", "muted", "Drag around a neuron, then narrow the depth until it is alone.");
  return h("div", "stack", figure.element, advice, h("div", "depths", near.element, far.element), more);
}
