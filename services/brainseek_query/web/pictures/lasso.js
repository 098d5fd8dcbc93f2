import { svg } from "../core/dom.js";
import { pathOf } from "./figure.js";

const MOST_CORNERS = 60; // an outline is part of an address
/** @type {Record<string, Pair | undefined>} */
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Lets the user draw around a part of a figure: by dragging, or with the arrow keys, Space for a corner and Enter.
 * @param {import("./figure.js").Figure} figure @param {(outline: Pair[]) => void} onDrawn
 */
export function addLasso(figure, onDrawn) {
  const { layer } = figure;
  const { width, height } = layer.viewBox.baseVal;
  /** @type {Pair[]} */
  let corners = [];
  /** @type {Pair} */
  let cursor = [width / 2, height / 2];
  const [trace, dot] = [svg("path", "trace"), svg("circle", { class: "cursor", r: width / 120 })];

  function draw() {
    trace.setAttribute("d", pathOf([corners]));
    dot.setAttribute("transform", `translate(${cursor})`);
  }

  function finish() {
    const every = Math.ceil(corners.length / MOST_CORNERS);
    if (corners.length > 2) onDrawn(corners.filter((_, at) => at % every === 0));
    corners = [];
    draw();
  }

  layer.onpointerdown = layer.onpointermove = (event) => {
    if (event.type === "pointerdown") layer.setPointerCapture(event.pointerId);
    if (!layer.hasPointerCapture(event.pointerId)) return;
    const { x, y } = figure.pointAt(event);
    corners.push([x, y]);
    draw();
  };
  layer.onpointerup = finish;
  layer.onkeydown = (event) => {
    const step = STEPS[event.key];
    if (step) cursor = [cursor[0] + (step[0] * width) / 50, cursor[1] + (step[1] * width) / 50];
    else if (event.key === " ") corners.push(cursor);
    else if (event.key === "Enter") finish();
    else return;
    event.preventDefault();
    draw();
  };
  layer.tabIndex = 0;
  layer.role = "application";
  layer.ariaLabel = "Outline: the arrow keys move, Space sets a corner, and Enter closes it";
  layer.classList.add("lasso");
  layer.append(trace, dot);
  draw();
}
