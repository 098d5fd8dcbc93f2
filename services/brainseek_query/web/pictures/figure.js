import { fill, h, setStyle, svg } from "../core/dom.js";
import { iconButton, segments } from "../parts/controls.js";
import { attempt } from "../parts/messages.js";
import { savePng, scaleBar } from "./scale.js";

/** @import { Collection } from "../core/collection.js" */

/** A picture in a frame, with a scale bar, and a layer for drawings in micrometres. */
export class Figure {
  layer = svg("svg", "layer");
  #image = h("img", { draggable: "false" });
  /** @type {HTMLImageElement | HTMLCanvasElement} */
  #shown = this.#image;
  #bar = h("span", "scale-bar");
  #outlines = svg("g");
  #loading = false;
  #wanted = "";
  /** @type {number | undefined} */
  #widthUm;
  /** @type {View} */
  #view = "front";

  /** @param {Collection} collection @param {string} name For the PNG file. @param {Child} [label] */
  constructor(collection, name, label) {
    this.collection = collection;
    this.#image.alt = name;
    this.#image.onload = () => this.#settle(false);
    this.#image.onerror = () => this.#settle(true);
    this.layer.append(this.#outlines);
    this.plate = h("div", "plate", this.#shown, this.layer, this.#bar);
    this.label = h("figcaption", "", label);
    const save = iconButton("download", `Save as PNG: ${name}`, () => savePng(this.#shown, this.#widthUm, name));
    this.tools = h("div", "figure-tools", save);
    const style = { "--frame": frameOf(collection) };
    this.element = h("figure", { class: "blank", style }, this.plate, this.label, this.tools);
  }

  /**
   * Takes on the size of a view of the collection's space, with the outlines of the brain and of some neuropils.
   * @param {View} view @param {string[]} [regions]
   */
  turn(view, regions) {
    this.#view = view;
    if (!this.collection.atlas) return this;
    this.resize(this.collection.atlas.grid.extent(view));
    attempt(async () => {
      const paths = await outlinePaths(this.collection, view, regions);
      if (view === this.#view) fill(this.#outlines, paths);
    });
    return this;
  }

  /** @param {Pair} extent */
  resize([width, height], calibrated = true) {
    this.#widthUm = calibrated ? width : undefined;
    const { share, text } = scaleBar(width);
    this.layer.setAttribute("viewBox", `0 0 ${width} ${height}`);
    setStyle(this.element, { "--ratio": width / height, "--bar": `${100 * share}%` });
    fill(this.#bar, calibrated && text);
  }

  /**
   * While one address loads, only the last of those that follow is kept.
   * @param {string | HTMLCanvasElement} picture
   */
  show(picture) {
    const next = typeof picture === "string" ? this.#image : picture;
    if (next !== this.#shown) this.#shown.replaceWith(next);
    this.#shown = next;
    if (typeof picture !== "string") {
      this.element.classList.remove("blank", "lost", "stale");
    } else if (picture !== this.#wanted) {
      this.#wanted = picture;
      if (!this.#loading) this.#load();
    } else if (!this.#loading) {
      this.element.classList.remove("stale");
    }
    return this;
  }

  /** Dims the picture until the next has come, so that it is not taken for that one. */
  outdate() {
    this.element.classList.add("stale");
  }

  #load() {
    this.#loading = true;
    this.#image.src = this.#wanted;
  }

  /** @param {boolean} failed */
  #settle(failed) {
    this.#loading = false;
    this.element.classList.remove("blank");
    this.element.classList.toggle("lost", failed && this.#shown === this.#image);
    const { naturalWidth, naturalHeight } = this.#image;
    if (!(failed || this.collection.atlas)) this.resize([naturalWidth, naturalHeight], false);
    if (this.#image.getAttribute("src") === this.#wanted) this.element.classList.remove("stale");
    else this.#load();
  }

  /** Where the pointer is, in micrometres from the top left corner. @param {MouseEvent} event */
  pointAt({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.layer.getScreenCTM()?.inverse());
  }
}

/**
 * A small front view, with the outlines of the brain and of some neuropils.
 * @param {Collection} collection @param {string} src @param {string[]} [regions]
 */
export function thumbnail(collection, src, regions) {
  const image = h("img", { src, alt: "", loading: "lazy", draggable: "false" });
  const element = h("span", { class: "thumbnail", style: { "--frame": frameOf(collection) } }, image);
  image.onerror = () => element.classList.add("lost");
  const { atlas } = collection;
  if (!atlas) return element;
  attempt(async () => {
    const paths = await outlinePaths(collection, "front", regions);
    element.append(svg("svg", { class: "layer", viewBox: `0 0 ${atlas.grid.extent("front").join(" ")}` }, paths));
  });
  return element;
}

/** @param {Collection} collection @param {View} view @param {string[]} [regions] */
async function outlinePaths(collection, view, regions) {
  const outlines = await collection.outlines(view);
  const chosen = [...(collection.atlas?.expand(regions) ?? [])].flatMap((name) => outlines.regions[name] ?? []);
  return [
    svg("path", { class: "brain", d: pathOf(outlines.brain) }),
    svg("path", { class: "searched", d: pathOf(chosen) }),
  ];
}

/** @param {Collection} collection @param {View} view */
export function viewName({ atlas }, view) {
  return (atlas ? { front: "Front", top: "Top", side: "Side" } : { front: "XY", top: "XZ", side: "ZY" })[view];
}

/** @param {Collection} collection @param {(view: View) => void} onTurn @param {View} [view] */
export function viewSwitch(collection, onTurn, view) {
  /** @type {[View, string][]} */
  const views = collection.views.map((each) => [each, viewName(collection, each)]);
  return segments("View", views, onTurn, view).element;
}

/** @param {Pair[][]} polygons */
export function pathOf(polygons) {
  return polygons.map((corners) => (corners.length ? `M${corners.join(" ")}Z` : "")).join("");
}

/** The shape of every frame, so that a page holds still when the view turns. @param {Collection} collection */
function frameOf({ atlas }) {
  const [width, height] = atlas?.grid.extent("front") ?? [1, 1];
  return Math.min(2.4, Math.max(1, width / height));
}
