import { failure } from "../parts/messages.js";
import { go, pick } from "./address.js";
import { fill, h } from "./dom.js";

const ROLES = ["read", "write", "admin"];

/** A stay on one page. Controls change its address, and what is shown follows the address. */
export class Visit {
  #changes = new EventTarget();
  #over = new AbortController();
  signal = this.#over.signal;

  /**
   * @param {import("./collection.js").Collection} collection @param {Caller} caller @param {string} page
   * @param {State} state
   */
  constructor(collection, caller, page, state) {
    this.collection = collection;
    this.caller = caller;
    this.page = page;
    this.state = state;
  }

  /** @param {Role} role */
  may(role) {
    return ROLES.indexOf(this.caller.role) >= ROLES.indexOf(role);
  }

  /** A step that Back undoes. @param {State} changes */
  change(changes, replace = false) {
    if (!this.signal.aborted) go(this.collection.link(this.page, { ...this.state, ...changes }), replace);
  }

  /** A change that is too small for a step of its own. @param {State} changes */
  adjust(changes) {
    this.change(changes, true);
  }

  /** @param {State} state */
  adopt(state) {
    this.state = state;
    this.#changes.dispatchEvent(new Event("change"));
  }

  end() {
    this.#over.abort();
  }

  /**
   * Calls `react` now, and whenever one of `keys` changes.
   * @param {readonly (keyof State)[]} keys @param {(state: State) => void} react
   */
  watch(keys, react, signal = this.signal) {
    let seen = "";
    const check = () => {
      const now = JSON.stringify(pick(this.state, keys));
      if (now === seen) return;
      seen = now;
      react(this.state);
    };
    this.#changes.addEventListener("change", check, { signal });
    check();
  }

  /**
   * An element that is drawn anew whenever one of `keys` changes.
   * @param {readonly (keyof State)[]} keys @param {(state: State, signal: AbortSignal) => Child | Promise<Child>} draw
   */
  show(keys, draw) {
    const { element, refresh } = live((signal) => draw(this.state, signal), this.signal);
    this.watch(keys, refresh);
    return element;
  }
}

/**
 * An element for content that takes time. The old content stays until the new is there, and the last call wins.
 * @param {(signal: AbortSignal) => Child | Promise<Child>} draw @param {AbortSignal} lifetime
 */
export function live(draw, lifetime) {
  const element = h("div", "live");
  let latest = new AbortController();
  async function refresh() {
    latest.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([latest.signal, lifetime]);
    element.ariaBusy = "true";
    const content = await (async () => draw(signal))().catch((error) => failure(error, refresh));
    if (signal.aborted) return;
    fill(element, content).ariaBusy = "false";
  }
  return { element, refresh };
}
