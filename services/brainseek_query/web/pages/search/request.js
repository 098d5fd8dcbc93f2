// From a page's state to the request that it stands for, and back.

import { isEmpty, pick } from "../../core/address.js";
import { CHOICE } from "../../parts/filters.js";
import { pagingOf } from "../../parts/paging.js";

/** @import { Collection } from "../../core/collection.js" */

const QUERY = /** @type {const} */ (["image", "upload", "line", "shape", "avoid", "like", "unlike"]);
const OPTIONS = /** @type {const} */ (["regions", "differ_elsewhere", "mirror", "method", "group_by", "limit"]);
export const REQUEST = /** @type {const} */ ([...QUERY, ...OPTIONS, ...CHOICE]);

/** What is searched for, whichever part of it. @param {State} state */
export function queryOf({ image, upload, line, shape }) {
  return { image: image ?? shape?.image, upload: upload ?? shape?.upload, line };
}

/** @param {Collection} collection @param {State} state @returns {SearchRequest} */
export function requestOf(collection, state) {
  return { ...pick(state, REQUEST), ...pagingOf(collection, state) };
}

/** Without the nulls that the server fills in. @param {SearchRequest} request @returns {State} */
export function stateOf(request) {
  const given = JSON.stringify(pick(request, REQUEST), (_, value) =>
    value === null || isEmpty(value) ? undefined : value,
  );
  return { ...JSON.parse(given), group_by: request.group_by };
}

/** @param {Collection} collection @param {SearchRequest} request @param {string} feature */
export function supports(collection, { shape, method }, feature) {
  const name = shape ? "neuron" : (method ?? collection.methods[0]?.name);
  return collection.info.methods.some((each) => each.name === name && each.supports.includes(feature));
}

/**
 * The query's name, and the image that shows it, if it is more than a shape.
 * @param {Collection} collection @param {State} state @param {AbortSignal} signal
 * @returns {Promise<{name: string, source?: Source, flags?: string[]}>}
 */
export async function lookUpQuery(collection, state, signal) {
  const { image = state.like?.[0], upload, line } = queryOf(state);
  if (upload) {
    /** @type {UploadInfo} */
    const { name, kind, flags } = await collection.json(`uploads/${encodeURIComponent(upload)}`, { signal });
    return { name, flags, source: kind === "image" ? { upload } : undefined };
  }
  if (line) {
    /** @type {ImagePage} */
    const { images } = await collection.json("browse", { body: { filters: { line }, limit: 1 }, signal });
    return { name: `All flies of ${line}`, source: images[0] && { image: images[0].image } };
  }
  if (!image) return { name: "A shape" };
  const { metadata, flags } = await collection.image(image, signal);
  return { name: metadata.line === undefined ? image : `${metadata.line} · ${image}`, source: { image }, flags };
}
