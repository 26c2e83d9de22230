"use strict";
// The project's scripts that V8 has compiled in this thread.

const { mappingOf, isOnDisk } = require("./origins.cjs");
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
  /** @type {Map<string, {text: string, mapping: Mapping | undefined}>} The last text that each file ran as. */
  #byFile = new Map();
  /** @type {Set<string>} */
  #unplanned = new Set();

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
    const last = this.#byFile.get(file);
    const isKnown = last?.text === text && last.mapping?.sources.every((source) => isOnDisk(this.recording, source));
    const mapping = isKnown ? last.mapping : mappingOf(this.recording, file, text);
    this.#byFile.set(file, { text, mapping });
    if (mapping) this.recording.write("script", { file, sources: mapping.sources });
    return mapping;
  }

  /**
   * @param {string} scriptId
   * @param {Mapping} mapping
   */
  identify(scriptId, mapping) {
    this.#byId.set(scriptId, mapping);
  }

  /**
   * @param {string} scriptId Unknown for a script that was compiled while the debugger was off.
   * @param {string} url
   */
  mappingOf(scriptId, url) {
    return this.#byId.get(scriptId) ?? this.#byFile.get(this.recording.projectPath(url) ?? "")?.mapping;
  }

  /**
   * What to probe in a source: nothing, the daemon's targets, or all of it if the daemon has not seen this content.
   * @param {SourceFile} source
   * @returns {FilePlan | "all" | undefined}
   */
  planFor(source) {
    const plan = this.#planned(source);
    if (plan !== "all" || this.#unplanned.has(source.hash)) return plan;
    this.#unplanned.add(source.hash);
    this.recording.reloadPlan();
    return this.#planned(source);
  }

  /** @param {SourceFile} source */
  #planned({ file, hash, problem }) {
    const { changed, unchanged } = this.recording.plan;
    if (problem || (Object.hasOwn(unchanged, file) && hash.startsWith(unchanged[file]))) return undefined;
    return changed[file]?.hash === hash ? changed[file] : "all";
  }
}

module.exports = { Script, Scripts };

//# sourceURL=proof-replay:scripts.cjs
