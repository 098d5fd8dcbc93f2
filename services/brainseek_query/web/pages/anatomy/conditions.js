// A chain of conditions, such as `AL >= 5% and not MB >= 1%`, is an expression that controls can stand for.

/** @typedef {{joint: string, name: string, comparison: string, percent: number}} StainingCondition */

const CONDITION = /\s*(?:(and not|or not|and|or|not)\s+)?("[^"]+"|\w+)\s*([<>]=?)\s*(\d*\.?\d+)\s*%\s*/giy;

/**
 * Nothing, if the expression is more than a chain.
 * @param {string} expression @returns {StainingCondition[] | undefined}
 */
export function readConditions(expression) {
  const found = [...expression.matchAll(CONDITION)];
  if (found.map(([text]) => text).join("") !== expression) return undefined;
  return found.map(([, joint = "", name, comparison, percent]) => ({
    joint: joint.toLowerCase(),
    name: name.replaceAll('"', ""),
    comparison,
    percent: Number(percent),
  }));
}

/** @param {StainingCondition[]} conditions */
export function writeConditions(conditions) {
  const terms = conditions.map(({ joint, name, comparison, percent }) => {
    const joined = /^(and|or)/.test(joint) ? joint : `and ${joint}`.trim();
    return `${joined} ${/^\w+$/.test(name) ? name : `"${name}"`} ${comparison} ${percent}%`;
  });
  return terms.join(" ").replace(/^(and|or) /, "");
}

/** The neuropils and groups that any expression names. @param {string} expression */
export function namesIn(expression) {
  return [...expression.matchAll(/"([^"]+)"|\w+/g)].map(([word, quoted]) => quoted ?? word);
}
