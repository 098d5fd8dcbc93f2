import { pick } from "../core/address.js";
import { afterPause, fill, h, svg } from "../core/dom.js";
import { length } from "../core/format.js";
import { chip, field, form, select, suggesting } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { attempt, empty } from "../parts/messages.js";
import { fileButton, uploadQuery } from "../parts/uploads.js";
import { sliceViewer } from "../pictures/slices.js";

/** @import { Visit } from "../core/visit.js" */

const REQUEST = /** @type {const} */ (["image", "upload", "examples", "axis"]);
/** @type {Record<Axis, View>} */
const VIEW_ALONG = { z: "front", y: "top", x: "side" };

/** @param {Visit} visit */
export function locatePage(visit) {
  const { collection } = visit;
  const inMillimetres = !collection.atlas;
  const describe = (/** @type {number} */ micrometres) => length(micrometres, inMillimetres);

  const example = imageField(visit);
  const position = h("input", { type: "number", step: "any", required: true, value: 0 });
  function addExample() {
    const plane = { image: example.input.value, position_um: position.valueAsNumber * (inMillimetres ? 1000 : 1) };
    visit.change({ examples: [...(visit.state.examples ?? []), plane] });
    example.input.value = "";
  }
  const examples = visit.show(["examples"], ({ examples = [] }) => {
    const without = (/** @type {number} */ at) => () => visit.change({ examples: examples.toSpliced(at, 1) });
    return h(
      "div",
      "chips",
      ...examples.map((plane, at) => chip(plane.image, without(at), describe(plane.position_um))),
    );
  });

  const target = imageField(visit);
  target.input.onchange = () => visit.change({ image: target.input.value, upload: undefined });
  const upload = (/** @type {File[]} */ [file]) =>
    uploadQuery(visit, file, { kind: "image" }, ({ upload }) => visit.change({ upload, image: undefined }));
  const axis = select(["z", "y", "x"], { onchange: () => visit.change({ axis: /** @type {Axis} */ (axis.value) }) });
  visit.watch(REQUEST, (state) => {
    [target.input.value, axis.value] = [state.image ?? "", state.axis ?? "z"];
    target.input.placeholder = state.upload ? "Your file" : "Type an id";
  });

  const results = visit.show(REQUEST, async (state, signal) => {
    const { axis = "z", image, upload } = state;
    if (!state.examples)
      return empty("Which plane?", "Give an image in which you know it. Its page has a slice viewer.");
    if (!(image || upload)) return empty("In which volume?", "Type the id of an image, or drop a file.");
    /** @type {Located} */
    const found = await collection.json("locate", { body: pick(state, REQUEST), signal });
    const slices = await sliceViewer(collection, { image, upload }, signal, {
      view: VIEW_ALONG[axis],
      position: found.position_um,
    });
    const heading = h("h2", "", `The plane is at ${axis} = ${describe(found.position_um)}`);
    return h("div", "halves", slices, h("div", "box", heading, curve(found, describe)));
  });

  const panel = h(
    "aside",
    "panel",
    h("h1", "", "Locate a plane"),
    h("p", "muted", "A slab slides through a volume, to where its texture is most like that of your examples."),
    form(
      "row end",
      addExample,
      h("div", "grow", field("Example", example.element)),
      field(`Position in ${inMillimetres ? "mm" : "µm"}`, position),
      h("button", "", icon("plus"), "Add"),
    ),
    examples,
    h("div", "row end", h("div", "grow", field("Volume to search", target.element)), field("Along", axis)),
    h("div", "row", fileButton(visit, "Use a file", upload)),
  );
  return h("div", "workbench", panel, h("section", "padded", results));
}

/** A field for an image's id, which suggests those that match. @param {Visit} visit */
function imageField({ collection, signal }) {
  const field = suggesting({ required: true, placeholder: "Type an id" });
  async function suggest() {
    /** @type {ImagePage} */
    const { images } = await collection.json("browse", { body: { find: field.input.value, limit: 20 }, signal });
    fill(field.list, ...images.map(({ image }) => new Option(image)));
  }
  field.input.oninput = field.input.onfocus = afterPause(() => attempt(suggest));
  return field;
}

/** @param {Located} found @param {(micrometres: number) => string} describe */
function curve({ positions_um: positions, distances, position_um, distance }, describe) {
  const [first, last, worst] = [Math.min(...positions), Math.max(...positions), Math.max(...distances) || 1];
  const x = (/** @type {number} */ position) => 36 + (350 * (position - first)) / (last - first || 1);
  const y = (/** @type {number} */ value) => 230 - (215 * value) / worst;
  const label = (/** @type {string} */ text, /** @type {number} */ x, /** @type {number} */ y, anchor = "end") =>
    svg("text", { x, y, "text-anchor": anchor }, text);
  return svg(
    "svg",
    { class: "curve", viewBox: "0 0 400 255", role: "img", "aria-label": "Distance from the examples, by position" },
    svg("path", { class: "axis", d: "M36 15V230H386" }),
    svg("polyline", { points: positions.map((position, at) => `${x(position)},${y(distances[at])}`).join(" ") }),
    svg("circle", { cx: x(position_um), cy: y(distance), r: 4 }),
    [label(worst.toFixed(2), 31, 20), label("0", 31, 232), label("distance from the examples", 42, 10, "start")],
    [label(describe(first), 36, 246, "start"), label(describe(last), 386, 246)],
  );
}
