import { fill, h, svg } from "../core/dom.js";
import { button, toggle } from "../parts/controls.js";
import { attempt } from "../parts/messages.js";
import { Figure, pathOf, viewSwitch } from "./figure.js";

/** The neuropils over an image. A click takes the smallest under the pointer, and offers the others on its line. */
export class NeuropilMap {
  /** The smallest first. @type {Map<string, SVGPathElement>} */
  #paths = new Map();
  /** @type {Set<string>} */
  #marked = new Set();
  #group = svg("g", "regions");
  #others = h("div", { class: "others", role: "group", "aria-label": "Neuropils at this point" });
  #bothSides = toggle("Both sides", undefined, true);
  /** @type {View} */
  #view = "front";

  /**
   * @param {import("../core/collection.js").Collection} collection @param {import("../core/atlas.js").Atlas} atlas
   * @param {Source | undefined} source @param {(names: string[]) => void} onPick
   */
  constructor(collection, atlas, source, onPick) {
    this.collection = collection;
    this.atlas = atlas;
    this.source = source;
    this.onPick = onPick;
    this.figure = new Figure(collection, source?.image ?? "query");
    this.figure.element.classList.add(source ? "map" : "bare-map");
    const { layer } = this.figure;
    layer.append(this.#group);
    layer.onpointermove = (event) => this.#light(this.#under(event)[0]);
    layer.onpointerleave = () => this.#light();
    layer.onclick = (event) => this.#pick(this.#under(event));
    const views = viewSwitch(collection, (view) => this.#turn(view));
    const controls = h("div", "row spread", views, this.#bothSides.element);
    this.element = h("div", "stack", this.figure.element, controls, this.#others);
    this.#turn("front");
  }

  /** @param {Set<string>} regions */
  mark(regions) {
    this.#marked = regions;
    for (const [name, path] of this.#paths) path.classList.toggle("searched", regions.has(name));
    for (const each of this.#others.querySelectorAll("button")) each.ariaPressed = String(regions.has(each.value));
  }

  /** @param {View} view */
  #turn(view) {
    this.#view = view;
    this.figure.turn(view);
    if (this.source) this.figure.show(this.collection.preview(this.source, view));
    attempt(async () => {
      const regions = Object.entries((await this.collection.outlines(view)).regions);
      if (view !== this.#view) return;
      regions.sort(([, a], [, b]) => areaOf(a) - areaOf(b));
      this.#paths = new Map(
        regions.map(([name, shape]) => [name, svg("path", { d: pathOf(shape), "data-name": name })]),
      );
      fill(this.#group, [...this.#paths.values()].reverse());
      this.mark(this.#marked);
    });
  }

  /** @param {MouseEvent} event */
  #under(event) {
    const point = this.figure.pointAt(event);
    return [...this.#paths].filter(([, path]) => path.isPointInFill(point)).map(([name]) => name);
  }

  /** @param {string} name */
  #sides(name) {
    return this.#bothSides.input.checked ? this.atlas.withPartner(name) : [name];
  }

  /** @param {string} [name] */
  #light(name) {
    const lit = name ? this.#sides(name) : [];
    for (const [each, path] of this.#paths) path.classList.toggle("lit", lit.includes(each));
    fill(this.figure.label, name && [h("b", "", name), " ", this.atlas.title(name)]);
  }

  /** @param {string[]} names */
  #pick(names) {
    const offers = names.map((name) =>
      button(name, () => this.onPick(this.#sides(name)), {
        value: name,
        title: this.atlas.title(name),
        onpointerenter: () => this.#light(name),
        onpointerleave: () => this.#light(),
      }),
    );
    fill(this.#others, names.length > 1 && [h("span", "muted", "At this point, through the depth:"), offers]);
    if (names.length) this.onPick(this.#sides(names[0]));
    this.mark(this.#marked);
  }
}

/** @param {Pair[][]} polygons */
function areaOf(polygons) {
  const wedges = polygons.flatMap((corners) =>
    corners.map(([x, y], at) => {
      const [nextX, nextY] = corners[(at + 1) % corners.length];
      return x * nextY - nextX * y;
    }),
  );
  return Math.abs(wedges.reduce((sum, wedge) => sum + wedge, 0)) / 2;
}
