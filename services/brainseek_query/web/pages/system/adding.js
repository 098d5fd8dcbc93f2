import { formOf, sendForm } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { counted, moment } from "../../core/format.js";
import { live } from "../../core/visit.js";
import { button, field, form, section } from "../../parts/controls.js";
import { failure, notes } from "../../parts/messages.js";
import { fileButton } from "../../parts/uploads.js";

/** @import { Visit } from "../../core/visit.js" */

const TABLE = /\.(csv|tsv|xlsx)$/i;

/** @param {Visit} visit */
export function adding(visit) {
  return visit.may("write") && section("Add images", uploader(visit), watches(visit));
}

/** @param {Visit} visit */
function uploader(visit) {
  const { collection } = visit;
  const [status, remarks] = [h("p", { class: "muted", role: "status" }), h("div")];
  const bar = h("progress", { hidden: true, "aria-label": "Upload" });

  async function send(/** @type {File[]} */ files) {
    const leaving = new AbortController();
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal: leaving.signal });
    fill(remarks);
    [bar.hidden, bar.max] = [false, files.length];
    let taken = 0;
    for (const [at, file] of files.entries()) {
      status.textContent = `Sending ${file.name}, ${at + 1} of ${files.length}`;
      const path = `${collection.path}/${TABLE.test(file.name) ? "metadata" : "files"}`;
      try {
        const reply = await sendForm(path, formOf({ file }), (share) => bar.setAttribute("value", `${at + share}`));
        if (TABLE.test(file.name)) remarks.append(...notes(remarksOn(reply)));
        taken++;
      } catch (error) {
        remarks.append(failure(`${file.name}: ${/** @type {Error} */ (error).message}`));
      }
    }
    [bar.hidden, status.textContent] = [true, `${counted(taken, "file")} sent.`];
    leaving.abort();
  }

  const advice = h("p", "muted", 'Drop images here, and a table of metadata with a column "file".');
  const choose = fileButton(visit, "Choose files", send, { multiple: true, className: "primary" });
  return [h("div", "drop-zone", advice, choose), bar, status, remarks];
}

/** @param {TableReport} report */
function remarksOn({ unmatched, warnings }) {
  const waiting = `Rows that have no file yet: ${unmatched.length}. Each applies when its file arrives.`;
  return unmatched.length ? [waiting, ...warnings] : warnings;
}

/** @param {Visit} visit */
function watches(visit) {
  const { collection } = visit;
  const admin = visit.may("admin");
  const { element, refresh } = live(async (signal) => {
    /** @type {Watch[]} */
    const all = await collection.json("watches", { signal });
    return all.map(({ number, uri, listed_at, held_removals: gone }) => {
      const confirmRemovals = () => collection.json(`watches/${number}/removals`, { method: "POST" }).then(refresh);
      return h(
        "div",
        "row",
        h("code", { class: "grow", title: listed_at ? `Listed on ${moment(listed_at)}` : undefined }, uri),
        admin && gone > 0 && button(`Remove ${counted(gone, "vanished file")}`, confirmRemovals),
        admin && button("Stop watching", () => collection.remove(`watches/${number}`).then(refresh)),
      );
    });
  }, visit.signal);
  refresh();

  const place = h("input", { required: true, placeholder: "/data/registered or s3://bucket/prefix" });
  async function watch() {
    await collection.json("watches", { body: { uri: place.value.trim() } });
    place.value = "";
    await refresh();
  }
  const where = h("div", "grow", field("Or index a place on the server, with no copy", place));
  return [admin && form("row end", watch, where, h("button", "", "Watch")), element];
}
