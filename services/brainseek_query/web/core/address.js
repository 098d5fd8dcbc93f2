// An address is #/COLLECTION/PAGE?STATE, and a search's state is the request that the API takes.

const TEXT = new Set(["image", "upload", "line", "method", "find", "hit", "tab", "expression", "axis", "view", "id"]);

/** @param {string} collection @param {string} page @param {State} [state] */
export function addressOf(collection, page, state = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(state)) {
    if (!isEmpty(value)) query.set(name, TEXT.has(name) ? String(value) : JSON.stringify(value));
  }
  return `#/${collection}/${page}${query.size ? `?${query}` : ""}`;
}

/** @returns {{collection: string, page: string, state: State}} */
export function readAddress() {
  const [, collection = "", page = "", query] = location.hash.match(/^#\/([\w.-]*)\/?([^?]*)\??(.*)/) ?? [];
  try {
    const given = [...new URLSearchParams(query)];
    const state = Object.fromEntries(given.map(([name, text]) => [name, TEXT.has(name) ? text : JSON.parse(text)]));
    return { collection, page, state };
  } catch {
    throw new Error("This address is cut short or damaged. Copy the whole of it, or start from the gallery.");
  }
}

/** @param {string} address @param {boolean} [replace] Whether Back passes over the present address. */
export function go(address, replace = false) {
  if (replace) history.replaceState(history.state, "", address);
  else history.pushState(null, "", address);
  dispatchEvent(new Event("popstate"));
}

/**
 * @template {keyof State} Key
 * @param {State} state @param {readonly Key[]} keys
 */
export function pick(state, keys) {
  return /** @type {Pick<State, Key>} */ (Object.fromEntries(keys.map((key) => [key, state[key]])));
}

/** @param {unknown} value */
export function isEmpty(value) {
  return value === undefined || value === "" || (value instanceof Object && Object.values(value).every(isEmpty));
}
