"use strict";
// V8's call counts, with each function's place in the source.

/** @typedef {import("node:inspector").Profiler.CoverageRange} Range */

/**
 * @param {import("node:inspector").Profiler.ScriptCoverage[]} covered
 * @param {import("./scripts.cjs").Scripts} scripts
 * @returns {Record<string, number[][]>} By file: each function's first and last offset, and its calls.
 */
function callsIn(covered, scripts) {
  /** @type {Record<string, number[][]>} */
  const files = Object.create(null);
  for (const { scriptId, url, functions } of covered) {
    const mapping = scripts.mappingOf(scriptId, url);
    if (!mapping) continue;
    const ranges = functions.map((counted) => counted.ranges[0]);
    const marks = "functionMarks" in mapping && mapping.functionMarks;
    // The script itself is counted as a function too. In a file of one function, the two have nearly the same span.
    const called = ranges.filter((range, index) => range.startOffset || functions[index].functionName);
    for (const { startOffset, endOffset, count } of marks ? marks.map((mark) => atMark(mark, ranges)) : called) {
      const start = count ? headOf(mapping, startOffset, Boolean(marks)) : undefined;
      const end = start && mapping.toSource(endOffset - 1, true);
      if (!start || start.source.problem || end?.source !== start.source) continue;
      (files[start.source.file] ??= []).push([start.offset, end.offset, count]);
    }
  }
  return files;
}

/**
 * esbuild maps a function at the very start of a file only by its name.
 * @param {import("./mappings.cjs").Mapping} mapping
 * @param {number} offset
 * @param {boolean} roughly
 */
function headOf(mapping, offset, roughly) {
  const afterKeywords = (/** @type {string} */ keywords) =>
    "text" in mapping && mapping.text.startsWith(keywords, offset)
      ? mapping.toSource(offset + keywords.length)
      : undefined;
  return mapping.toSource(offset, roughly) ?? afterKeywords("function ") ?? afterKeywords("async function ");
}

/**
 * @param {number} mark
 * @param {Range[]} ranges Outermost first.
 * @returns {Range}
 */
function atMark(mark, ranges) {
  const count = ranges.findLast((range) => range.startOffset <= mark && mark < range.endOffset)?.count ?? 0;
  return { startOffset: mark, endOffset: mark + 2, count };
}

module.exports = { callsIn };

//# sourceURL=proof-replay:calls.cjs
