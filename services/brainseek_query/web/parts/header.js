import { addressOf, go } from "../core/address.js";
import { request } from "../core/api.js";
import { h } from "../core/dom.js";
import { PAGES } from "../pages/index.js";
import { mayCreate } from "../pages/new-collection.js";
import { button, select } from "./controls.js";

/**
 * @param {Caller} caller @param {CollectionInfo[]} all
 * @param {import("../core/collection.js").Collection | undefined} collection @param {string} page
 */
export function header(caller, all, collection, page) {
  const chooser = select(
    all.map(({ name }) => name),
    { "aria-label": "Collection", hidden: !all.length },
  );
  if (mayCreate(caller)) chooser.append(new Option("New collection…", ""));
  chooser.value = collection?.name ?? (page === "new" ? "" : "/");
  chooser.onchange = () => go(addressOf(chooser.value, chooser.value ? "browse" : "new"));

  const links = [...PAGES].map(([name, { title, applies, unlisted }]) => {
    if (!collection || unlisted || applies?.(collection) === false) return null;
    return h("a", { href: collection.link(name), "aria-current": name === page && "page" }, title);
  });
  return [
    h("a", { class: "brand", href: "#/" }, h("img", { src: "/web/icon.svg", alt: "" }), "BrainSeek"),
    chooser,
    h("nav", "", links),
    h("span", "muted", caller.name, caller.role === "read" && " · read only"),
    caller.name === "guest" ? button("Sign in", askForKey) : button("Sign out", signOut, { class: "plain" }),
  ];
}

function askForKey() {
  dispatchEvent(new Event("signedout"));
}

async function signOut() {
  await request("/v1/session", { method: "DELETE" });
  askForKey();
}
