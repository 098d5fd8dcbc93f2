import { addressOf } from "./address.js";
import { json, pause, request } from "./api.js";
import { Atlas } from "./atlas.js";
import { saveFile } from "./dom.js";

/** One collection on the server, and what it can do. */
export class Collection {
  /** @type {Map<View, Promise<Outlines>>} */
  #outlines = new Map();

  /** @param {CollectionInfo} info */
  static async open(info) {
    const path = `/v1/collections/${info.name}`;
    const [facets, space] = await Promise.all([json(`${path}/facets`), info.space && json(`${path}/space`)]);
    return new Collection(info, path, facets, space ? new Atlas(space) : undefined);
  }

  /** @param {CollectionInfo} info @param {string} path @param {Facets} facets @param {Atlas} [atlas] */
  constructor(info, path, facets, atlas) {
    this.name = info.name;
    this.info = info;
    this.path = path;
    this.facets = facets;
    this.atlas = atlas;
    /** The methods that compare one image with another. The first is the default. */
    this.methods = info.methods.filter((method) => !method.supports.includes("shape"));
    this.takesShapes = this.has("neuron");
    this.hasSignals = this.has("neuron") || this.has("pattern");
    this.hasLines = "line" in facets.fields;
    const flat = atlas ? atlas.grid.shape[0] === 1 : this.has("gift");
    /** @type {View[]} */
    this.views = flat ? ["front"] : ["front", "top", "side"];
  }

  /** @param {string} method */
  has(method) {
    return this.info.methods.some(({ name }) => name === method);
  }

  /** @param {string} page @param {State} [state] */
  link(page, state) {
    return addressOf(this.name, page, state);
  }

  /** @param {string} path @param {import("./api.js").Options} [options] */
  json(path, options) {
    return json(`${this.path}/${path}`, options);
  }

  /** @param {string} path */
  remove(path) {
    return request(`${this.path}/${path}`, { method: "DELETE" });
  }

  /** @param {string} path @param {string} name @param {object} [body] */
  async download(path, name, body) {
    saveFile(await (await request(`${this.path}/${path}`, { body })).blob(), name);
  }

  /** @param {string} image @param {AbortSignal} [signal] @returns {Promise<ImageInfo>} */
  image(image, signal) {
    return this.json(`images/${encodeURIComponent(image)}`, { signal });
  }

  /** @param {Source} source @param {View | "thumb"} view */
  preview({ image = "", upload }, view) {
    if (upload) return `${this.path}/uploads/${upload}/previews/${view}`;
    return `${this.path}/previews/${view}/${encodeURIComponent(image)}`;
  }

  /** The address of a picture that the server draws. @param {object} spec */
  picture(spec, path = "pictures") {
    return `${this.path}/${path}?${new URLSearchParams({ spec: JSON.stringify(spec) })}`;
  }

  /** @param {View} view */
  outlines(view) {
    const outlines = this.#outlines.get(view) ?? this.json(`space/outlines?view=${view}`);
    this.#outlines.set(view, outlines);
    return /** @type {Promise<Outlines>} */ (outlines);
  }

  /** @param {number} id @param {AbortSignal} signal @param {(share: number) => void} [onProgress] */
  async waitFor(id, signal, onProgress) {
    for (;;) {
      /** @type {Job} */
      const job = await this.json(`jobs/${id}`, { signal });
      if (job.state === "failed") throw new Error(job.error ?? "The job failed.");
      if (job.state === "done") return;
      onProgress?.(job.progress);
      await pause(400, signal);
    }
  }
}
