// Relevance feedback. Marks gather in `good` and `bad`, and become `like` and `unlike` when the user searches again.

import { h } from "../../core/dom.js";
import { button, iconButton } from "../../parts/controls.js";
import { toggled } from "../../parts/filters.js";
import { icon } from "../../parts/icons.js";
import { thumbnail } from "../../pictures/figure.js";

/** @import { Visit } from "../../core/visit.js" */

/** @param {Visit} visit @param {string} image @param {"good" | "bad"} mark */
export function toggleMark(visit, image, mark) {
  const other = mark === "good" ? "bad" : "good";
  visit.adjust({
    [mark]: toggled(visit.state[mark] ?? [], image),
    [other]: visit.state[other]?.filter((each) => each !== image),
  });
}

/** @param {Visit} visit @param {string} image @param {AbortSignal} signal */
export function markButtons(visit, image, signal, withWords = false) {
  return /** @type {const} */ (["good", "bad"]).map((mark) => {
    const label = [icon(mark === "good" ? "good" : "close"), withWords && (mark === "good" ? "Good" : "Bad")];
    const properties = { class: `mark ${mark}`, title: `Mark as ${mark}`, "aria-label": `Mark as ${mark}` };
    const element = button(label, () => toggleMark(visit, image, mark), properties);
    visit.watch(
      [mark],
      (state) => element.setAttribute("aria-pressed", String(!!state[mark]?.includes(image))),
      signal,
    );
    return element;
  });
}

/** @param {Visit} visit */
export function marksBar(visit) {
  const unmarked = { good: undefined, bad: undefined };
  const bar = visit.show(["good", "bad"], ({ good = [], bad = [] }) => {
    if (!(good.length || bad.length)) return null;
    function searchAgain() {
      const { like = [], unlike = [] } = visit.state;
      visit.change({ ...unmarked, like: [...like, ...good], unlike: [...unlike, ...bad], limit: undefined });
      scrollTo({ top: 0 });
    }
    return h(
      "div",
      "marks",
      `${good.length} good, ${bad.length} bad`,
      button([icon("search"), "Search again from the marks"], searchAgain, { class: "primary" }),
      iconButton("close", "Clear the marks", () => visit.adjust(unmarked)),
    );
  });
  bar.classList.add("floating");
  return bar;
}

/** The marks that the present search is made from. @param {Visit} visit */
export function examples(visit) {
  const { collection } = visit;
  const group = (/** @type {"like" | "unlike"} */ key, /** @type {string} */ title) => {
    const images = visit.state[key] ?? [];
    const small = images.map((image) =>
      button(
        [thumbnail(collection, collection.preview({ image }, "thumb")), icon("close")],
        () => visit.change({ [key]: toggled(images, image) }),
        { title: image, "aria-label": `Remove ${image}` },
      ),
    );
    return images.length > 0 && [h("h3", "", title), h("div", `examples ${key}`, small)];
  };
  return visit.show(["like", "unlike"], () => [group("like", "Also like"), group("unlike", "Unlike")]);
}
