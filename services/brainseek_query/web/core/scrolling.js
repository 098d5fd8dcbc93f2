// A page's content comes after the browser would have scrolled it, so Back and reload need help.

import { afterPause } from "./dom.js";

export function rememberScrolling() {
  history.scrollRestoration = "manual";
  const remember = () => history.replaceState({ top: scrollY }, "");
  let scrolledAt = "";
  // After the pause another page may be open, whose own position must not be overwritten.
  const rememberLater = afterPause(() => scrolledAt === location.href && remember(), 200);
  addEventListener("scroll", () => {
    scrolledAt = location.href;
    rememberLater();
  });
  addEventListener("click", remember, { capture: true });
}

/**
 * Scrolls once the page is long enough, unless the user acts first.
 * @param {number} top @param {AbortSignal} signal
 */
export function restoreScrolling(top, signal) {
  const growth = new ResizeObserver(() => {
    scrollTo({ top });
    if (scrollY >= top - 1) growth.disconnect();
  });
  growth.observe(document.body);
  const stop = () => growth.disconnect();
  signal.addEventListener("abort", stop);
  for (const input of ["wheel", "keydown", "pointerdown"]) addEventListener(input, stop, { once: true, signal });
}
