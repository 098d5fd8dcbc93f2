import { json } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { live } from "../../core/visit.js";
import { section, table } from "../../parts/controls.js";
import { adding } from "./adding.js";
import { evaluations, generations, modelPictures } from "./models.js";
import { indexing, rejections } from "./progress.js";

/** @import { Visit } from "../../core/visit.js" */

/** @param {Visit} visit */
export function systemPage(visit) {
  const { collection, caller, signal } = visit;
  const [rejected, fitted] = [rejections(visit), generations(visit)];
  const overview = visit.may("admin") && !caller.collections && live(services, signal);
  const progress = indexing(visit, () => {
    rejected.refresh();
    fitted.refresh();
    if (overview) overview.refresh();
  });
  const about = [collection.info.space, collection.info.methods.map(({ name }) => name).join(", ")];
  return [
    h("div", "hero", h("div", "", h("h1", "", collection.name), h("p", "muted", about.filter(Boolean).join(" · ")))),
    h(
      "div",
      "halves",
      h(
        "div",
        "stack",
        section("Indexing", progress),
        adding(visit),
        section("Rejected files", rejected.element),
        overview && section("Services", overview.element),
      ),
      h("div", "stack", section("Generations", fitted.element), evaluations(visit), modelPictures(visit)),
    ),
  ];
}

/** @param {AbortSignal} signal */
async function services(signal) {
  /** @type {Overview} */
  const { available, disk_free_bytes, queues } = await json("/v1/status", { signal });
  const parts = Object.entries(available).map(([name, up]) =>
    h("span", up ? "badge" : "badge warning", `${name} ${up ? "answers" : "is away"}`),
  );
  const rows = queues.map(({ name, waiting, running, failed }) => [name, waiting, running, failed]);
  return h(
    "div",
    "stack",
    h("div", "row", parts, h("span", "muted push", `${(disk_free_bytes / 1e9).toFixed(1)} GB of disk is free`)),
    table(["Queue", "Waiting", "Running", "Failed"], rows),
  );
}
