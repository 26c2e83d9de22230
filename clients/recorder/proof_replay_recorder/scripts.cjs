"use strict";
// The project's scripts that V8 has compiled in this thread.

const { mappingOf } = require("./origins.cjs");
const { lineStarts, lastAtOrBefore } = require("./text.cjs");

/**
 * @typedef {import("./recording.cjs").Recording} Recording
 * @typedef {import("./recording.cjs").FilePlan} FilePlan
 * @typedef {import("./mappings.cjs").Mapping} Mapping
 * @typedef {import("./mappings.cjs").SourceFile} SourceFile
 * @typedef {{scriptId: string, lineNumber: number, columnNumber: number}} Location
 */

class Script {
  /** @type {number[] | undefined} */
  #lines;

  /**
   * @param {{scriptId: string, startLine: number, startColumn: number}} parsed
   * @param {string} text
   * @param {Mapping} mapping
   */
  constructor({ scriptId, startLine, startColumn }, text, mapping) {
    this.id = scriptId;
    this.startLine = startLine;
    this.startColumn = startColumn;
    this.text = text;
    this.mapping = mapping;
  }

  get lines() {
    return (this.#lines ??= lineStarts(this.text));
  }

  /** @param {Location} location */
  offsetOf({ lineNumber, columnNumber }) {
    const line = lineNumber - this.startLine;
    return this.lines[line] + columnNumber - (line === 0 ? this.startColumn : 0);
  }

  /**
   * @param {number} offset
   * @returns {Location}
   */
  locationOf(offset) {
    const line = lastAtOrBefore(this.lines, offset, (start) => start);
    const columnNumber = Math.max(0, offset - this.lines[line] + (line === 0 ? this.startColumn : 0));
    return { scriptId: this.id, lineNumber: line + this.startLine, columnNumber };
  }
}

class Scripts {
  /** @type {Map<string, Mapping>} */
  #byId = new Map();

  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
  }

  /**
   * Record that some text is about to run, and say where it came from.
   * @param {string} file
   * @param {string} text
   */
  load(file, text) {
    const mapping = mappingOf(this.recording, file, text);
    if (!mapping) return undefined;
    this.recording.write("script", { file, sources: mapping.sources });
    return mapping;
  }

  /**
   * @param {string} scriptId
   * @param {Mapping} mapping
   */
  identify(scriptId, mapping) {
    this.#byId.set(scriptId, mapping);
  }

  /** @param {string} scriptId */
  mappingOf(scriptId) {
    return this.#byId.get(scriptId);
  }

  /**
   * What to probe in a source: nothing, the daemon's targets, or all of it if the daemon has not seen this content.
   * @param {SourceFile} source
   * @returns {FilePlan | "all" | undefined}
   */
  planFor({ file, hash, problem }) {
    const { changed, unchanged } = this.recording.plan;
    if (problem || (Object.hasOwn(unchanged, file) && hash.startsWith(unchanged[file]))) return undefined;
    return changed[file]?.hash === hash ? changed[file] : "all";
  }
}

module.exports = { Script, Scripts };

//# sourceURL=proof-replay:scripts.cjs
