import { h } from "../core/dom.js";
import { icon } from "./icons.js";

export const toasts = h("div", { class: "toasts", popover: "manual", role: "status" });

/** A passing message. @param {Child} message */
export function toast(message, kind = "") {
  const shown = h("p", `toast ${kind}`, message);
  toasts.append(shown);
  // Opening it again lifts it above any dialog.
  toasts.togglePopover(false);
  toasts.showPopover();
  setTimeout(() => shown.remove(), kind ? 10_000 : 4000);
}

/** Does what the user asked for, and says why if it fails. @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "AbortError")) toast(messageOf(error), "problem");
  }
}

/** What stands where there is nothing yet. @param {string} title @param {Child} advice @param {Child[]} actions */
export function empty(title, advice, ...actions) {
  return h("div", "empty", h("h2", "", title), h("p", "", advice), actions);
}

/** @param {unknown} error @param {() => void} [retry] */
export function failure(error, retry) {
  const again = retry && h("button", { type: "button", onclick: retry }, "Try again");
  return h("div", { class: "note problem", role: "alert" }, icon("warning"), h("p", "", messageOf(error)), again);
}

/** @param {string[]} texts */
export function notes(texts) {
  return texts.map((text) => h("div", "note", icon("warning"), h("p", "", text)));
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
