import { afterPause, fill, h } from "../../core/dom.js";
import { field, iconButton, segments, select, slider, toggle } from "../../parts/controls.js";
import { flagBadges } from "../../parts/flags.js";
import { neuropilChooser } from "../../parts/neuropils.js";
import { searchByFile } from "../../parts/uploads.js";
import { Figure } from "../../pictures/figure.js";
import { shapeViewer } from "../../pictures/shape.js";
import { examples } from "./marks.js";
import { outliner } from "./outliner.js";
import { supports } from "./request.js";

/** @import { Visit } from "../../core/visit.js" */

const USUAL_DIFFERENCE = 0.5;

/**
 * The query, and where in it to search.
 * @param {Visit} visit @param {{name: string, source?: Source, flags?: string[]}} query
 */
export function queryPanel(visit, { name, source, flags = [] }) {
  const { collection } = visit;
  const title = source?.image ? h("a", { href: collection.link("image", source) }, name) : name;
  const enlarge = iconButton("enlarge", "Enlarge the query", () => panel.classList.toggle("enlarged"));
  const split = h("a", "button", "Design a split");
  visit.watch(["shape", "regions"], ({ shape, regions }) => {
    split.href = collection.link("split", { shape, regions });
    split.hidden = !(collection.takesShapes && (shape || regions));
  });
  const panel = h(
    "aside",
    { class: "panel", "aria-label": "Query" },
    h("div", "panel-head", h("div", "", h("h3", "", "Query"), h("h1", "", title)), enlarge),
    flags.length > 0 && h("div", "row", flagBadges(flags)),
    source ? where(visit, source) : shapeViewer(collection, visit.state.shape),
    options(visit),
    examples(visit),
    h("div", "row", split, searchByFile(visit)),
  );
  return panel;
}

/** In some neuropils of an image, or within an outline. @param {Visit} visit @param {Source} source */
function where(visit, source) {
  const { collection } = visit;
  const { atlas } = collection;
  if (!atlas) return new Figure(collection, source.image ?? "query").show(collection.preview(source, "front")).element;
  const choosing = neuropilChooser(visit, atlas, {
    source,
    advice: "Whole brain. Click a neuropil on the picture to search only there.",
    onChange: (regions) => visit.change(regions.length ? { regions } : { regions, differ_elsewhere: undefined }),
  });
  if (!collection.takesShapes) return choosing;

  const holder = h("div");
  const outlining = outliner(visit, atlas, source);
  const use = (/** @type {string} */ tool) => {
    tools.set(tool);
    fill(holder, tool === "outline" ? outlining : choosing);
  };
  /** @type {[string, string][]} */
  const kinds = [
    ["neuropils", "Choose neuropils"],
    ["outline", "Outline a neuron"],
  ];
  const tools = segments("Where to search", kinds, (tool) => {
    use(tool);
    if (tool === "neuropils" && visit.state.shape) visit.change({ ...source, shape: undefined, avoid: undefined });
  });
  visit.watch(["shape"], ({ shape }) => use(shape ? "outline" : "neuropils"));
  return [tools.element, holder];
}

/** Each is shown only where the method in use honours it. @param {Visit} visit */
function options(visit) {
  const { collection } = visit;
  const differs = toggle("Different elsewhere", (on) =>
    visit.change({ differ_elsewhere: on ? USUAL_DIFFERENCE : undefined }),
  );
  const weigh = afterPause((/** @type {number} */ differ_elsewhere) => visit.adjust({ differ_elsewhere }));
  const weight = slider("Weight", { min: 0.1, max: 2, step: 0.1 }, (value) => value.toFixed(1), weigh);
  const mirror = toggle("Try the mirror image too", (on) => visit.change({ mirror: on }));
  const methods = select(collection.methods.map(({ name }) => name));
  const method = field("Method", methods);
  methods.onchange = () => {
    const features = /** @type {const} */ (["differ_elsewhere", "mirror"]);
    const lost = features.filter((feature) => !supports(collection, { method: methods.value }, feature));
    visit.change({ method: methods.value, ...Object.fromEntries(lost.map((feature) => [feature, undefined])) });
  };

  visit.watch(["shape", "method", "regions", "differ_elsewhere", "mirror"], (state) => {
    differs.element.hidden = !(state.regions && supports(collection, state, "differ_elsewhere"));
    differs.input.checked = Boolean(state.differ_elsewhere);
    weight.element.hidden = !state.differ_elsewhere;
    weight.set(state.differ_elsewhere ?? USUAL_DIFFERENCE);
    mirror.element.hidden = !supports(collection, state, "mirror");
    mirror.input.checked = state.mirror ?? Boolean(state.shape);
    method.hidden = Boolean(state.shape) || collection.methods.length < 2;
    methods.value = state.method ?? collection.methods[0]?.name;
  });
  return h("div", "options", differs.element, weight.element, mirror.element, method);
}
