import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { live } from "../core/visit.js";
import { iconButton } from "./controls.js";

/**
 * The saved searches or the ratings of a collection, each a link to its own page.
 * @param {import("../core/visit.js").Visit} visit @param {string} path @param {Child} otherwise
 */
export function documentList(visit, path, otherwise) {
  const { collection } = visit;
  const { element, refresh } = live(async (signal) => {
    /** @type {DocumentInfo[]} */
    const documents = await collection.json(path, { signal });
    const rows = documents.map(({ id, title, created_at }) => {
      const remove = () =>
        confirm(`Delete "${title}" for everyone?`) && collection.remove(`${path}/${id}`).then(refresh);
      return h(
        "li",
        "",
        h(
          "a",
          { href: collection.link(visit.page, { id }) },
          h("b", "", title),
          h("span", "muted", moment(created_at)),
        ),
        visit.may("write") && iconButton("close", `Delete ${title}`, remove),
      );
    });
    return rows.length ? h("ul", "documents", rows) : otherwise;
  }, visit.signal);
  refresh();
  return element;
}
