import { h } from "../core/dom.js";
import { percent, titleOf } from "../core/format.js";
import { cardGrid, facts, imageCard, summaryOf } from "../parts/cards.js";
import { button, section, segments } from "../parts/controls.js";
import { FLAGS } from "../parts/flags.js";
import { icon } from "../parts/icons.js";
import { notes } from "../parts/messages.js";
import { Figure, viewName } from "../pictures/figure.js";
import { sliceViewer } from "../pictures/slices.js";

/** @import { Collection } from "../core/collection.js" */

const MOST_REPLICATES = 24;

/** @param {import("../core/visit.js").Visit} visit */
export async function imagePage(visit) {
  const { collection } = visit;
  const info = await collection.image(visit.state.image ?? "", visit.signal);
  const { image } = info;

  /** @type {[string, string][]} */
  const kinds = [
    ["", collection.atlas ? "Projections" : "Overview"],
    ["depth", "Colour by depth"],
    ["slices", collection.views.length > 1 ? "Slices" : "Contrast"],
  ];
  const offered = kinds.filter(([kind]) => kind !== "depth" || collection.hasSignals);
  const tabs = segments("Pictures", offered, (tab) => visit.adjust({ tab }));
  const pictures = visit.show(["tab"], ({ tab = "" }, signal) => {
    tabs.set(tab);
    return tab === "slices"
      ? sliceViewer(collection, { image }, signal)
      : projections(collection, image, tab === "depth");
  });

  const line = info.metadata.line;
  const byLine = info.replicates.length > 0 && collection.link("search", { line: String(line) });
  const replicates = info.replicates
    .slice(0, MOST_REPLICATES)
    .map((other) => imageCard(collection, summaryOf(other, String(line))));
  return [
    h(
      "div",
      "hero",
      h("div", "", h("h1", "", titleOf(info)), line !== undefined && h("p", "muted", image)),
      byLine && h("a", { class: "button", href: byLine }, "Search with the whole line"),
      h("a", { class: "button primary", href: collection.link("search", { image }) }, icon("search"), "Find similar"),
    ),
    h(
      "div",
      "with-aside",
      h(
        "div",
        "stack",
        notes(info.flags.map((flag) => FLAGS[flag]?.join(". ") ?? flag)),
        h("div", "row", tabs.element),
        pictures,
        byLine && [h("h2", "", "Other flies of this line"), cardGrid(collection, replicates)],
      ),
      h("aside", "stack", section("About", facts(collection, info)), staining(collection, info)),
    ),
  ];
}

/**
 * Side by side at one scale, as in a technical drawing.
 * @param {Collection} collection @param {string} image @param {boolean} byDepth
 */
function projections(collection, image, byDepth) {
  const figures = collection.views.map((view) => {
    const label = collection.views.length > 1 && viewName(collection, view);
    const figure = new Figure(collection, `${image} ${view}`, label).turn(view);
    return figure.show(byDepth ? collection.picture({ image, view }) : collection.preview({ image }, view)).element;
  });
  if (!collection.atlas) return h("div", "trio-even", figures);
  const [[width], [depth]] = [collection.atlas.grid.extent("front"), collection.atlas.grid.extent("side")];
  const fullSize = () => collection.download("colour-depth.png", `${image} colour depth.png`, { image });
  const scale = h("div", "depth-key", "near", h("i", "rainbow"), "far");
  const key = byDepth && h("div", "stack", scale, button([icon("download"), "Full size"], fullSize));
  return h("div", { class: "projections", style: { "--columns": `${width}fr ${depth}fr` } }, figures, key);
}

/** @param {Collection} collection @param {ImageInfo} info */
function staining(collection, { image, staining, coverage }) {
  const regions = Object.entries(staining);
  if (!regions.length) return null;
  const stained = regions
    .flatMap(([name, share]) => (share ? [{ name, share }] : []))
    .sort((a, b) => b.share - a.share);
  const unseen = regions.filter(([, share]) => share === null).map(([name]) => name);
  const bars = stained.map(({ name, share }) => {
    const [href, title] = [collection.link("search", { image, regions: [name] }), collection.atlas?.title(name)];
    const bar = h("i", { style: { width: `${(100 * share) / stained[0].share}%` } });
    return h("a", { href, title }, h("b", "", name), h("span", "bar", bar), percent(share));
  });
  return section(
    "Staining per neuropil",
    h("p", "muted", stained.length ? "The share that is stained. Click one to search there." : "Nothing is stained."),
    h("div", "bars", bars),
    unseen.length > 0 &&
      h("p", "muted", `${percent(coverage ?? 0)} of the brain was imaged, and not ${unseen.join(", ")}.`),
  );
}
