// Elements are only ever built from nodes and strings, so no id or metadata can become markup.

/** @typedef {string | Record<string, unknown>} Properties A class name; or attributes, listeners and a style. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Properties} [properties] @param {Child[]} children
 */
export function h(tag, properties = {}, ...children) {
  return fill(equip(document.createElement(tag), properties), children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Properties} [properties] @param {Child[]} children
 */
export function svg(tag, properties = {}, ...children) {
  return fill(equip(document.createElementNS("http://www.w3.org/2000/svg", tag), properties), children);
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

/** @param {Child} child @returns {(Node | string)[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child === null || child === undefined) return [];
  return [child instanceof Node ? child : String(child)];
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element @param {Properties} properties
 */
function equip(element, properties) {
  for (const [name, value] of Object.entries(typeof properties === "string" ? { class: properties } : properties)) {
    if (value === undefined || value === false || (name === "class" && !value)) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), (event) => value(event));
    else if (name === "style") setStyle(element, /** @type {Record<string, Scalar>} */ (value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * The page's policy forbids style attributes, and allows this.
 * @param {HTMLElement | SVGElement} element @param {Record<string, Scalar>} style
 */
export function setStyle(element, style) {
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, String(value));
}

/** @param {Blob} blob @param {string} name */
export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A function that calls `action` once its own calls have paused.
 * @template {unknown[]} Given
 * @param {(...given: Given) => void} action
 */
export function afterPause(action, milliseconds = 90) {
  let timer = 0;
  return (/** @type {Given} */ ...given) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...given);
  };
}

/**
 * Keyboard shortcuts. They leave alone what is typed into a field, and a slider's arrow keys.
 * @param {Record<string, () => unknown>} actions @param {AbortSignal} signal
 */
export function onKeys(actions, signal) {
  const handle = (/** @type {KeyboardEvent} */ event) => {
    const { key, target } = event;
    const inField = target instanceof HTMLInputElement && (target.type !== "range" || key.startsWith("Arrow"));
    if (!actions[key] || inField || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[key]();
  };
  addEventListener("keydown", handle, { signal });
}
