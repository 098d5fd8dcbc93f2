import { fill, h } from "../core/dom.js";
import { NeuropilMap } from "../pictures/neuropil-map.js";
import { chip, suggesting } from "./controls.js";
import { attempt } from "./messages.js";

/** @import { Atlas } from "../core/atlas.js" */

/**
 * Chooses the `regions` of a page's address, on the map or by name.
 * @param {import("../core/visit.js").Visit} visit @param {Atlas} atlas
 * @param {{source?: Source, advice: string, onChange?: (regions: string[]) => void}} options
 */
export function neuropilChooser(visit, atlas, { source, advice, onChange = (regions) => visit.change({ regions }) }) {
  const chosen = () => [...atlas.expand(visit.state.regions)];
  const add = (/** @type {string[]} */ names) => onChange(atlas.condense([...chosen(), ...names]));
  const remove = (/** @type {string[]} */ names) =>
    onChange(atlas.condense(chosen().filter((name) => !names.includes(name))));

  const map = new NeuropilMap(visit.collection, atlas, source, (names) =>
    names.every((name) => chosen().includes(name)) ? remove(names) : add(names),
  );
  const chips = h("div", "chips");
  visit.watch(["regions"], ({ regions = [] }) => {
    map.mark(atlas.expand(regions));
    const each = regions.map((name) => chip(name, () => remove([...atlas.expand([name])]), atlas.title(name)));
    fill(chips, each.length ? each : h("p", "muted", advice));
  });
  return h("div", "stack", map.element, neuropilAdder(atlas, add), chips);
}

/**
 * A field that hands on the neuropils typed into it.
 * @param {Atlas} atlas @param {(regions: string[]) => void} onNamed
 */
export function neuropilAdder(atlas, onNamed) {
  const { input, element } = neuropilField(atlas, "Type a neuropil, such as AL or mushroom body");
  input.onchange = () =>
    attempt(() => {
      if (input.value.trim()) onNamed(atlas.find(input.value));
      input.value = "";
    });
  return element;
}

/** @param {Atlas} atlas @param {string} placeholder */
export function neuropilField(atlas, placeholder) {
  const field = suggesting({ placeholder, "aria-label": "Neuropil" });
  field.list.append(...atlas.names.map((name) => new Option(atlas.title(name), name)));
  return field;
}
