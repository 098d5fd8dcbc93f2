import { addressOf, go, readAddress } from "./core/address.js";
import { ApiError, json } from "./core/api.js";
import { Collection } from "./core/collection.js";
import { fill, h } from "./core/dom.js";
import { rememberScrolling, restoreScrolling } from "./core/scrolling.js";
import { Visit } from "./core/visit.js";
import { PAGES } from "./pages/index.js";
import { newCollectionPage } from "./pages/new-collection.js";
import { signInPage } from "./pages/sign-in.js";
import { header } from "./parts/header.js";
import { empty, failure, toasts } from "./parts/messages.js";

const LAST_COLLECTION = "collection";
const [top, main] = [h("header", "top"), h("main")];

/** @type {{key: string, visit?: Visit} | undefined} */
let current;

/** Hands the address to the open page, or else opens the page that it names. */
async function route() {
  const { collection, page, state } = readAddress();
  const key = JSON.stringify([collection, page, PAGES.get(page)?.subject?.(state)]);
  if (current?.visit && current.key === key) return current.visit.adopt(state);
  current?.visit?.end();
  /** @type {NonNullable<typeof current>} */
  const mine = { key };
  current = mine;

  const scrolled = history.state?.top ?? 0;
  /** @type {[Caller, CollectionInfo[]]} */
  const [caller, all] = await Promise.all([json("/v1/session"), json("/v1/collections")]);
  const info = all.find(({ name }) => name === collection);
  const opened = info && (await Collection.open(info));
  if (current !== mine) return;
  if (!collection && page !== "new" && all.length) {
    const { name } = all.find(({ name }) => name === localStorage.getItem(LAST_COLLECTION)) ?? all[0];
    return go(addressOf(name, "browse"), true);
  }
  fill(top, header(caller, all, opened, page));
  if (!collection) return display("New collection", newCollectionPage(caller, all));
  if (!opened) return display("Not found", empty(`There is no collection ${collection}`, "Choose another above."));

  const wanted = PAGES.get(page);
  if (!wanted || wanted.applies?.(opened) === false) return go(opened.link("browse"), true);
  localStorage.setItem(LAST_COLLECTION, collection);
  const visit = new Visit(opened, caller, page, state);
  mine.visit = visit;
  const content = await Promise.resolve(wanted.draw(visit)).catch((error) => failure(error, reopen));
  if (current !== mine) return;
  display(`${wanted.title} · ${collection}`, content);
  restoreScrolling(scrolled, visit.signal);
}

/** @param {string} title @param {Child} content */
function display(title, content) {
  document.title = `${title} · BrainSeek`;
  fill(main, content);
}

function close() {
  current?.visit?.end();
  current = undefined;
}

function follow() {
  route().catch((error) => {
    if (error instanceof ApiError && error.status === 401) return;
    close();
    display("Error", [failure(error, reopen), h("p", "centred", h("a", { href: "#/" }, "Go to the gallery"))]);
  });
}

function reopen() {
  close();
  follow();
}

addEventListener("popstate", follow);
addEventListener("signedout", () => {
  close();
  fill(top);
  if (!main.querySelector(".sign-in")) display("Sign in", signInPage(reopen));
});
// A file that misses a drop zone must not replace the app.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
rememberScrolling();
document.body.append(top, main, toasts);
follow();
