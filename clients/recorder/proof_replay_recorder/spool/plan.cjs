"use strict";
// The daemon's plan: which files have changed, and where they need probes.

const { readFile } = require("../node/files.cjs");

class Plan {
  /** @type {Record<string, string>} The start of the hash of each script with nothing to probe. */
  #unchanged;
  /** @type {Record<string, {hash: string, units?: import("./recording.cjs").Span[][][], outline?: any}>} */
  #changed;

  /** @param {string} path */
  constructor(path) {
    const { since, clockOffset = 0, countsCalls, changed, unchanged } = JSON.parse(String(readFile(path)?.bytes));
    /** @type {number} When the run began, in milliseconds. */
    this.since = since;
    /** @type {number} The microseconds by which the wall clock is ahead of the one that stamps records. */
    this.clockOffset = clockOffset;
    /** @type {boolean} */
    this.countsCalls = countsCalls;
    this.#changed = changed;
    this.#unchanged = unchanged;
  }

  /**
   * @param {string} file
   * @param {string} hash
   */
  isUnchanged(file, hash) {
    return Object.hasOwn(this.#unchanged, file) && hash.startsWith(this.#unchanged[file]);
  }

  /**
   * For each changed unit, lists of spans in which a probe would show that it ran, the best first.
   * @param {string} file
   * @param {string} hash
   */
  unitsOf(file, hash) {
    return this.#changed[file]?.hash === hash ? this.#changed[file].units : undefined;
  }

  /**
   * For a changed component, the regions and expressions of its template.
   * @param {string} file
   */
  outlineOf(file) {
    return this.#changed[file]?.outline;
  }

  /** @param {string} file */
  isChanged(file) {
    return Object.hasOwn(this.#changed, file);
  }

  get changedFiles() {
    return Object.keys(this.#changed);
  }

  /** @returns {string[]} */
  get files() {
    return [...this.changedFiles, ...Object.keys(this.#unchanged)];
  }
}

module.exports = { Plan };
