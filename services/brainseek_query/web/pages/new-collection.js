import { addressOf, go } from "../core/address.js";
import { formOf, sendForm } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { field, form, select } from "../parts/controls.js";
import { empty, failure, toast } from "../parts/messages.js";

/** @param {Caller} caller */
export function mayCreate({ role, collections }) {
  return role === "admin" && !collections;
}

/** @param {Caller} caller @param {CollectionInfo[]} all */
export function newCollectionPage(caller, all) {
  if (!mayCreate(caller)) return empty("There is nothing here yet", "It takes an admin key to create a collection.");
  const name = h("input", { required: true, pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]{0,63}" });
  const kind = select([
    ["", "Registered brains"],
    ["cooccurrence", "Volumes without an atlas, such as MRI"],
    ["gift", "2D images, such as radiographs"],
  ]);
  const [space, channels] = [h("input", { placeholder: "JFRC2" }), h("input", { pattern: "[0-9, ]*" })];
  const [atlas, names] = [h("input", { type: "file" }), h("input", { type: "file" })];
  const ofBrains = h(
    "div",
    "stack",
    field("Template", space, "What your images are registered to. A well-known one needs no atlas."),
    field("Atlas", atlas, "A volume of neuropil labels. Without one, blocks stand in for neuropils."),
    field("Names of the neuropils", names, "A table with each label's number and name."),
    field("Signal channels", channels, "Counted from 1. Needed only where files have several."),
  );
  kind.onchange = () => ofBrains.toggleAttribute("hidden", Boolean(kind.value));
  const message = h("div");

  async function create() {
    const signals = channels.value.match(/\d+/g)?.map(Number);
    const recipe = kind.value ? { methods: [kind.value] } : { space: space.value || undefined, channels: signals };
    const files = kind.value ? {} : { atlas: atlas.files?.[0], names: names.files?.[0] };
    try {
      const spec = JSON.stringify({ name: name.value, ...recipe });
      /** @type {CollectionInfo} */
      const made = await sendForm("/v1/collections", formOf({ spec, ...files }));
      for (const warning of made.warnings) toast(warning, "problem");
      go(addressOf(made.name, "system"));
    } catch (error) {
      fill(message, failure(error));
    }
  }
  return form(
    "narrow box",
    create,
    h("h1", "", all.length ? "New collection" : "Create your first collection"),
    h("p", "muted", "A collection holds images that can be compared with each other. You add them in the next step."),
    field("Name", name, "Letters, digits, dots, hyphens and underscores."),
    field("Kind of image", kind),
    ofBrains,
    message,
    h("button", "primary", "Create collection"),
  );
}
