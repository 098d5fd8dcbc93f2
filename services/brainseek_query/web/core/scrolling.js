// A page's content comes after the browser would have scrolled it, so Back and reload need help.

import { afterPause } from "./dom.js";

const PATIENCE_MILLISECONDS = 3000;

export function rememberScrolling() {
  history.scrollRestoration = "manual";
  const remember = () => history.replaceState({ top: scrollY }, "");
  addEventListener("scroll", afterPause(remember, 200));
  addEventListener("click", remember, { capture: true });
}

/** Scrolls as soon as the page is long enough. @param {number} top @param {AbortSignal} signal */
export function restoreScrolling(top, signal) {
  const growth = new ResizeObserver(() => {
    scrollTo({ top });
    if (scrollY >= top - 1) growth.disconnect();
  });
  growth.observe(document.body);
  AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MILLISECONDS)]).onabort = () => growth.disconnect();
}
