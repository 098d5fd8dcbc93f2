/** @param {number} count @param {string} one */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** @param {number} count */
export function flies(count) {
  return counted(count, "fly", "flies");
}

/** @param {number} share */
export function percent(share) {
  return `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
}

/** @param {number} value */
export function score(value) {
  return value.toFixed(value < 0 ? 3 : 2); // negative scores are distances, which lie closer together
}

/** @param {number} micrometres */
export function length(micrometres, inMillimetres = Math.abs(micrometres) >= 2000) {
  const value = Number((inMillimetres ? micrometres / 1000 : micrometres).toFixed(1));
  return `${value} ${inMillimetres ? "mm" : "µm"}`;
}

/** @param {number} seconds since 1970 */
export function moment(seconds) {
  return new Date(1000 * seconds).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 90) return counted(Math.ceil(seconds), "second");
  return seconds < 5400 ? counted(Math.round(seconds / 60), "minute") : counted(Math.round(seconds / 3600), "hour");
}

/** What an image goes by: its line, if it has one. @param {ImageSummary} image */
export function titleOf(image) {
  return String(image.metadata.line ?? image.image);
}

/** @param {string} generation */
export function shortId(generation) {
  return generation.slice(0, 8);
}
