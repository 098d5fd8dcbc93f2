import { json, pause, request } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { counted, duration } from "../../core/format.js";
import { live } from "../../core/visit.js";
import { button } from "../../parts/controls.js";
import { failure, notes } from "../../parts/messages.js";

/** @import { Visit } from "../../core/visit.js" */

const POLL_MILLISECONDS = 1000;
const READINGS_KEPT = 120;
const REJECTIONS_SHOWN = 100;

/**
 * Follows the indexing for as long as the page is open.
 * @param {Visit} visit @param {() => void} onNews Called at first, and when a file is rejected or a model goes live.
 */
export function indexing(visit, onNews) {
  const { collection, signal } = visit;
  const [figures, trouble, status] = [h("div", "stats"), h("div"), h("span", { role: "status" })];
  const bar = h("progress", { "aria-label": "Indexing" });
  const browse = h("a", { class: "button push", href: collection.link("browse") }, "Browse the images");
  let { info } = collection;
  const throttle = () =>
    request(`${collection.path}/throttle`, {
      method: "PUT",
      body: { files_per_minute: info.files_per_minute === 0 ? null : 0 },
    });
  const pauser = button("", throttle);
  /** @type {{at: number, done: number}[]} */
  let readings = [];
  let news = "";

  function show() {
    const { images, files_per_minute: limit } = info;
    const done = images.searchable + images.rejected;
    readings = [
      ...(images.pending && limit !== 0 ? readings.slice(-READINGS_KEPT) : []),
      { at: Date.now() / 1000, done },
    ];
    fill(
      figures,
      ...Object.entries(images).map(([name, count]) => h("div", "stat", h("b", "", count.toLocaleString("en")), name)),
    );
    fill(trouble, notes([...info.problems, ...info.failures]));
    [bar.max, bar.value] = [done + images.pending || 1, done];
    status.textContent = inWords(info, readings);
    browse.hidden = !images.searchable;
    pauser.hidden = !(visit.may("admin") && (images.pending || limit === 0));
    pauser.textContent = limit === 0 ? "Resume" : "Pause";
    const latest = JSON.stringify([images.rejected, info.methods, info.settled]);
    if (latest !== news) onNews();
    news = latest;
  }

  async function follow() {
    while (!signal.aborted) {
      try {
        await pause(POLL_MILLISECONDS, signal);
        info = await json(collection.path, { signal });
        show();
      } catch (error) {
        fill(trouble, failure(error));
      }
    }
  }
  show();
  follow();
  return [figures, bar, h("div", "row", status, pauser, browse), trouble];
}

/** @param {CollectionInfo} info @param {{at: number, done: number}[]} readings */
function inWords({ images, settled, files_per_minute }, readings) {
  if (files_per_minute === 0) return "Reading is paused.";
  if (!images.pending) {
    if (!settled) return "Listing places and fitting the model…";
    return images.searchable ? "Everything is indexed." : "There are no images yet.";
  }
  const [first, last] = [readings[0], readings[readings.length - 1]];
  if (last.done <= first.done) return "Working out the time left…";
  return `About ${duration((images.pending * (last.at - first.at)) / (last.done - first.done))} left.`;
}

/** @param {Visit} visit */
export function rejections(visit) {
  const { collection } = visit;
  return live(async (signal) => {
    /** @type {FilePage} */
    const { total, files } = await collection.json(`files?state=rejected&limit=${REJECTIONS_SHOWN}`, { signal });
    if (!total) return h("p", "muted", "None. A file that cannot be used is listed here, with the reason.");
    const items = files.map(({ id, uri, reason }) => h("li", "", h("b", { title: uri }, id), h("p", "muted", reason)));
    const extent =
      total > files.length ? `The newest ${files.length} of ${counted(total, "file")}` : counted(total, "file");
    const retry = visit.may("write") && button("Read them again", () => collection.json("retries", { body: {} }));
    return h("div", "stack", h("ul", "reasons", items), h("div", "row spread", h("span", "muted", extent), retry));
  }, visit.signal);
}
