"use strict";
// V8 has no probe point on `a ? 1 : 2` or in an empty block, but it counts each entry to such a branch exactly.

const { now } = require("./recording.cjs");

/**
 * @typedef {import("node:inspector").Profiler.ScriptCoverage} ScriptCoverage
 * @typedef {{file: string, hash: string, offset: number, executedOffset: number, isHit: boolean}} Counter
 */

class Counters {
  /** @type {Map<string, Counter[]>} By script id. */
  #counters = new Map();
  #lastReadAt = now();

  /** @param {import("./recording.cjs").Recording} recording */
  constructor(recording) {
    this.recording = recording;
  }

  get areWaiting() {
    return [...this.#counters.values()].some((counters) => counters.some((counter) => !counter.isHit));
  }

  /**
   * @param {import("./scripts.cjs").Script} script
   * @param {import("./mappings.cjs").SourceFile} source
   * @param {import("./recording.cjs").Span[]} spans
   * @returns {number[]} The source offsets that are now watched.
   */
  watch(script, source, spans) {
    const counters = spans.flatMap((span) => {
      const first = script.mapping.toExecuted(source, span).find(([from, to]) => script.text.slice(from, to).trim());
      if (!first) return [];
      const executedOffset = first[0] + script.text.slice(...first).search(/\S/);
      return [{ file: source.file, hash: source.hash, offset: span[0], executedOffset, isHit: false }];
    });
    this.#counters.set(script.id, [...(this.#counters.get(script.id) ?? []), ...counters]);
    return counters.map((counter) => counter.offset);
  }

  /** @param {ScriptCoverage[]} scripts The counts since the last call. */
  read(scripts) {
    for (const { scriptId, functions } of scripts) {
      for (const counter of this.#counters.get(scriptId) ?? []) {
        if (counter.isHit || !countAt(functions, counter.executedOffset)) continue;
        counter.isHit = true;
        this.recording.write("hit", { file: counter.file, offset: counter.offset, since: this.#lastReadAt });
      }
    }
    this.#lastReadAt = now();
  }

  /** @param {import("./mappings.cjs").SourceFile} source */
  retireOlder({ file, hash }) {
    for (const [id, counters] of this.#counters) {
      if (counters.some((counter) => counter.file === file && counter.hash !== hash)) this.#counters.delete(id);
    }
  }

  forget() {
    this.#counters.clear();
  }

  rearm() {
    for (const counters of this.#counters.values()) for (const counter of counters) counter.isHit = false;
  }
}

/**
 * @param {ScriptCoverage["functions"]} functions Outermost first, as are their ranges.
 * @param {number} offset
 */
function countAt(functions, offset) {
  // A function that starts right here is the branch's value, not the code around it.
  const owner = functions.findLast(({ ranges: [own] }) => own.startOffset < offset && offset < own.endOffset);
  if (!owner?.isBlockCoverage) return 0;
  return owner.ranges.findLast((range) => range.startOffset <= offset && offset < range.endOffset)?.count ?? 0;
}

module.exports = { Counters };

//# sourceURL=proof-replay:counters.cjs
