import { h } from "../../core/dom.js";
import { moment, percent, shortId } from "../../core/format.js";
import { live } from "../../core/visit.js";
import { button, field, form, section, select, table } from "../../parts/controls.js";

/** @import { Visit } from "../../core/visit.js" */

const GENERATIONS_SHOWN = 12;

/** @param {Visit} visit */
export function generations(visit) {
  const { collection } = visit;
  const run = async (/** @type {string} */ path, /** @type {object} */ body) => {
    await collection.waitFor((await collection.json(path, { body })).id, visit.signal);
    await list.refresh();
  };
  const refit = visit.may("write") && button("Refit now", () => run("refit", {}));
  const list = live(async (signal) => {
    /** @type {Generation[]} */
    const all = await collection.json("generations", { signal });
    if (!all.length) return h("p", "muted", "The first model is fitted when the first image has been read.");
    all.sort((a, b) => Number(b.state === "live") - Number(a.state === "live"));
    const rows = all
      .slice(0, GENERATIONS_SHOWN)
      .map(({ id, method, state, note, ...more }) => [
        [h("b", "", method), " ", h("code", { title: id }, shortId(id))],
        h("span", { class: state === "live" ? "badge live-now" : "badge", title: note ?? undefined }, state),
        more.trained_on.toLocaleString("en"),
        more.map?.toFixed(3) ?? "–",
        moment(more.created_at),
        visit.may("admin") &&
          ["retired", "held"].includes(state) &&
          button("Use", () => run("rollback", { generation: id })),
      ]);
    return h(
      "div",
      "stack",
      table(["Model", "State", "Trained on", "MAP", "Fitted", ""], rows),
      h("div", "row", refit),
    );
  }, visit.signal);
  return list;
}

/** @param {Visit} visit */
export function evaluations(visit) {
  const { collection } = visit;
  const list = live(async (signal) => {
    /** @type {Evaluation[]} */
    const all = await collection.json("evaluations", { signal });
    const rows = all.map(({ job, method, field, images, measures, created_at }) => [
      [h("b", "", method), ` by ${field}`],
      images.toLocaleString("en"),
      measures.plain.map.toFixed(3),
      moment(created_at),
      h("a", { href: `${collection.path}/jobs/${job}/files/report.html`, target: "_blank" }, "Report"),
    ]);
    const none = "None yet. An evaluation asks how well a search finds the images that share a metadata value.";
    return rows.length ? table(["Method", "Images", "MAP", "Made", ""], rows) : h("p", "muted", none);
  }, visit.signal);
  list.refresh();

  const method = select(collection.methods.map(({ name }) => name));
  const truth = h("input", {
    required: true,
    value: (!collection.hasLines && Object.keys(collection.facets.fields)[0]) || "line",
  });
  const bar = h("progress", { hidden: true, "aria-label": "Evaluation" });
  async function evaluate() {
    const { id } = await collection.json("evaluations", { body: { method: method.value, field: truth.value } });
    bar.hidden = false;
    await collection
      .waitFor(id, visit.signal, (share) => bar.setAttribute("value", String(share)))
      .finally(() => {
        bar.hidden = true;
      });
    await list.refresh();
  }
  const controls = [
    field("Method", method),
    field("Right answers share this field", truth),
    h("button", "", "Evaluate"),
  ];
  return section("Evaluations", list.element, visit.may("write") && form("row end", evaluate, controls), bar);
}

/** @param {Visit} visit */
export function modelPictures({ collection, signal }) {
  const { atlas } = collection;
  const learning = collection.methods.filter(({ name }) => ["pattern", "mip-pca"].includes(name));
  if (!atlas || !learning.length) return null;
  const pictures = live(async (signal) => {
    if (!region.value) return null;
    const query = new URLSearchParams({ region: region.value, method: method.value });
    /** @type {RegionModel} */
    const { mean, eigenvectors, variance_shares: shares } = await collection.json(`model?${query}`, { signal });
    const tile = (/** @type {string} */ src, /** @type {string} */ text) =>
      h("div", "", h("img", { src, alt: "" }), text);
    const tiles = eigenvectors.map((src, at) => tile(src, `${percent(shares[at])} of variance`));
    return h("div", "eigenvectors", tile(mean, "Mean"), tiles);
  }, signal);
  /** @type {[string, string][]} */
  const regions = [...atlas.regions.keys()].sort().map((name) => [name, `${name} ${atlas.title(name)}`]);
  const region = select([["", "Choose one"], ...regions], { onchange: pictures.refresh });
  const method = select(
    learning.map(({ name }) => name),
    { onchange: pictures.refresh },
  );
  return section(
    "What the model has learnt",
    h("div", "fields", field("Neuropil", region), field("Model", method)),
    pictures.element,
  );
}
