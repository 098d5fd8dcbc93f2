import { fill, h, svg } from "../core/dom.js";
import { counted, flies } from "../core/format.js";
import { cardGrid, imageCard, summaryOf } from "../parts/cards.js";
import { button, field, form } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { empty, notes } from "../parts/messages.js";
import { neuropilChooser } from "../parts/neuropils.js";
import { thumbnail } from "../pictures/figure.js";

/** @import { Visit } from "../core/visit.js" */

// Okabe and Ito's colours. They repeat, so each cluster also has its number on the map.
const COLOURS = ["#56b4e9", "#e69f00", "#009e73", "#f0e442", "#cc79a7", "#d55e00", "#0072b2", "#dddddd"];
const [WIDTH, HEIGHT, MARGIN] = [900, 480, 24];
const MOST_CARDS = 48;

/** @param {Visit} visit */
export function clustersPage(visit) {
  const { collection } = visit;
  const count = h("input", { type: "number", min: 2, max: 1000, placeholder: "Automatic", value: visit.state.count });
  async function start() {
    const body = { regions: visit.state.regions, count: count.valueAsNumber || undefined };
    visit.change({
      job: (await collection.json("clusters", { body })).id,
      count: body.count,
      cluster: undefined,
      line: undefined,
    });
  }

  const waiting = h("progress", { "aria-label": "Clustering", hidden: true });
  const results = visit.show(["job"], async ({ job }, signal) => {
    if (!job) {
      const advice = "Lines that are stained alike lie close together. It takes a moment to draw.";
      return empty("A map of all lines", advice, button("Draw the map", start, { class: "primary" }));
    }
    waiting.hidden = false;
    await collection
      .waitFor(job, signal, (share) => waiting.setAttribute("value", String(share)))
      .finally(() => {
        waiting.hidden = true;
      });
    return explorer(visit, job, await collection.json(`jobs/${job}/files/table.json`, { signal }), signal);
  });

  const advice = "Lines are compared in the whole brain. Click neuropils to compare them only there.";
  const onChange = (/** @type {string[]} */ regions) => visit.change({ regions, job: undefined, cluster: undefined });
  const panel = h(
    "aside",
    "panel",
    h("h1", "", "Clusters of lines"),
    collection.atlas && neuropilChooser(visit, collection.atlas, { advice, onChange }),
    form("row end", start, field("Number of clusters", count), h("button", "", "Cluster")),
  );
  return h("div", "workbench", panel, h("section", "padded", waiting, results));
}

/** @param {Visit} visit @param {number} job @param {ClusterResult} result @param {AbortSignal} signal */
function explorer(visit, job, { lines, clusters, notes: remarks }, signal) {
  const { collection } = visit;
  const [peek, members] = [h("div", "peek"), h("div", "stack")];
  const byCluster = Array.from({ length: clusters }, (_, at) => lines.filter(({ cluster }) => cluster === at + 1));
  const radius = Math.max(1.5, Math.min(7, 70 / Math.sqrt(lines.length)));
  const place = (/** @type {ClusteredLine} */ { x, y }) => [
    MARGIN + x * (WIDTH - 2 * MARGIN),
    MARGIN + y * (HEIGHT - 2 * MARGIN),
  ];

  const groups = byCluster.map((own, at) => {
    const dots = own.map((line) => {
      const [cx, cy] = place(line);
      const look = () =>
        fill(peek, thumbnail(collection, collection.preview({ image: line.image }, "thumb")), line.line);
      const onclick = () => visit.adjust({ cluster: line.cluster, line: line.line });
      return svg("circle", { cx, cy, r: radius, onclick, onpointerenter: look, onpointerleave: () => fill(peek) });
    });
    const [x, y] = place(own[0]);

    const onkeydown = (/** @type {KeyboardEvent} */ { key }) =>
      key === "Enter" && visit.adjust({ cluster: at + 1, line: undefined });
    const asButton = { role: "button", tabindex: 0, "aria-label": `Cluster ${at + 1}`, onkeydown };
    return svg(
      "g",
      { fill: COLOURS[at % COLOURS.length], ...asButton },
      dots,
      svg("text", { x, y: y - radius - 4 }, at + 1),
    );
  });

  function show(/** @type {State} */ { cluster = 1, line: clicked }) {
    for (const [at, group] of groups.entries()) group.ariaPressed = String(at + 1 === cluster);
    const own = (byCluster[cluster - 1] ?? []).toSorted(
      (a, b) => Number(b.line === clicked) - Number(a.line === clicked),
    );
    const cards = own.slice(0, MOST_CARDS).map((line) =>
      imageCard(collection, summaryOf(line.image, line.line), {
        aside: flies(line.flies),
        regions: visit.state.regions,
      }),
    );
    const order = clicked ? `${clicked}, then the most typical` : "the most typical first";
    const extent = own.length > MOST_CARDS ? `${MOST_CARDS} shown: ${order}` : order;
    const about = h("span", "muted", `${counted(own.length, "line")}, ${extent}`);
    const heading = h("div", "row", h("h2", "", `Cluster ${cluster}`), about);
    fill(members, heading, cardGrid(collection, cards));
  }
  visit.watch(["cluster", "line"], show, signal);

  const exportCsv = () => collection.download(`jobs/${job}/files/table.csv`, "clusters.csv");
  const summary = `${counted(lines.length, "line")} in ${counted(clusters, "cluster")}. Click a dot to open it.`;
  return h(
    "div",
    "stack",
    h("div", "row spread", h("span", "muted", summary), button([icon("download"), "Export CSV"], exportCsv)),
    notes(remarks),
    h("div", "scatter", svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}` }, groups), peek),
    members,
  );
}
