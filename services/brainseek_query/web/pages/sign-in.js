import { request } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { field, form } from "../parts/controls.js";
import { failure, notes } from "../parts/messages.js";

/** @param {() => void} onSignedIn */
export function signInPage(onSignedIn) {
  const key = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  const linkWasUsed = new URLSearchParams(location.search).get("link") === "used";
  const message = h("div", "", linkWasUsed && notes(["That link has been used, or has expired. Each works once."]));
  history.replaceState(null, "", `/${location.hash}`);

  async function signIn() {
    try {
      await request("/v1/session", { method: "POST", headers: { Authorization: `Bearer ${key.value.trim()}` } });
      onSignedIn();
    } catch (error) {
      fill(message, failure(error));
    }
  }
  return form(
    "sign-in box",
    signIn,
    h("img", { src: "/web/icon.svg", alt: "" }),
    h("h1", "", "Sign in to BrainSeek"),
    h("p", "muted", "Paste your API key. Or run ", h("code", "", "brainseek open"), " for a link that signs you in."),
    message,
    field("API key", key),
    h("button", "primary", "Sign in"),
  );
}
