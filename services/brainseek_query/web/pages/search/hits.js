import { h } from "../../core/dom.js";
import { flies, percent, score } from "../../core/format.js";
import { caption, cardGrid } from "../../parts/cards.js";
import { button } from "../../parts/controls.js";
import { flagBadges } from "../../parts/flags.js";
import { icon } from "../../parts/icons.js";
import { legend, SHAPE_COLOURS } from "../../pictures/comparison.js";
import { thumbnail } from "../../pictures/figure.js";
import { openHits } from "./judge.js";
import { markButtons } from "./marks.js";
import { supports } from "./request.js";
import { mirrorBadge, verdict } from "./verdict.js";

const REGIONS_ON_A_CARD = 3;
const NEARLY_ALL = 0.95;

/** The cards of a page's hits, each of which opens beside the query. */
export class Hits {
  /**
   * Those on show. A hit that stays through a change keeps its picture, and so does not flicker.
   * @type {Map<string, HTMLElement>}
   */
  #pictures = new Map();

  /** @param {import("../../core/visit.js").Visit} visit @param {Source | undefined} source The query's image. */
  constructor(visit, source, { markable = false } = {}) {
    this.visit = visit;
    this.source = source;
    this.markable = markable;
  }

  /** @param {SearchRequest} request @param {SearchResult} result @param {AbortSignal} signal */
  draw(request, result, signal) {
    const { visit, source } = this;
    const { collection } = visit;
    const { shape, regions } = request;
    const markable = this.markable && supports(collection, request, "examples");
    const earlier = this.#pictures;
    this.#pictures = new Map();

    const cards = result.hits.map((hit, place) => {
      const { image, mirrored } = hit;
      const src = shape ? collection.picture({ image, shape, mirrored }) : collection.preview({ image }, "thumb");
      const picture = earlier.get(`${src} ${regions}`) ?? thumbnail(collection, src, regions);
      this.#pictures.set(`${src} ${regions}`, picture);
      const open = button(
        [picture, h("span", "rank", place + 1), badges(hit), h("span", "invitation", "Compare")],
        () => visit.change({ hit: image }),
        { class: "card-picture", "aria-label": `Compare with ${image}` },
      );
      const again = { href: collection.link("search", { image, regions }), title: "Search from this image" };
      return h(
        "article",
        "card hit",
        open,
        h(
          "div",
          "card-body",
          h("div", "card-head", caption(collection, hit), h("div", "score", score(hit.score), verdict(hit, result))),
          h(
            "div",
            "card-foot",
            h("span", "tags", hit.metadata.line !== undefined && h("span", "muted", flies(hit.flies)), regionTags(hit)),
            markable && markButtons(visit, image, signal),
            h("a", { class: "button mark", "aria-label": again.title, ...again }, icon("search")),
          ),
        ),
      );
    });
    if (source || shape) openHits(visit, { source, shape, regions }, result, markable, signal);
    return [shape && h("div", "legend above", legend(SHAPE_COLOURS)), cardGrid(collection, cards)];
  }
}

/** @param {Hit} hit */
function badges(hit) {
  const partial = hit.coverage !== null && hit.coverage < NEARLY_ALL && `${percent(hit.coverage)} imaged`;
  return h("span", "badges", mirrorBadge(hit), partial && h("span", "badge", partial), flagBadges(hit.flags));
}

/** @param {Hit} hit */
function regionTags(hit) {
  const best = Object.entries(hit.regions).slice(0, REGIONS_ON_A_CARD);
  return best.map(([name, likeness]) => h("span", { class: "tag", title: `${percent(likeness)} alike` }, name));
}
