"use strict";
// A pause costs milliseconds, since V8 describes every frame. A breakpoint's condition can report the hit instead.

const inspector = require("node:inspector");
const { callSites } = require("./hooks.cjs");

const HOOK = "proof-replay.hit";

class Conditions {
  /** @type {{location: import("./scripts.cjs").Location, report: () => void}[]} */
  #places = [];

  constructor() {
    Object.defineProperty(globalThis, Symbol.for(HOOK), { value: (/** @type {number} */ id) => this.#reached(id) });
  }

  /**
   * Where it cannot report, as in a runner's sandbox, the condition is true and V8 pauses as usual.
   * @param {import("./scripts.cjs").Location} location
   * @param {() => void} report
   */
  at(location, report) {
    const id = this.#places.push({ location, report }) - 1;
    return `try { globalThis[Symbol.for("${HOOK}")](${id}) !== "reported" } catch { true }`;
  }

  /** @param {number} id */
  #reached(id) {
    const { location, report } = this.#places[id];
    // For another debugger, V8 also tries the conditions of places that are only in the same statement.
    const site = callSites().find((frame) => !frame.isEval() && !frame.getFileName()?.startsWith(__dirname));
    const isThere =
      site?.getLineNumber() === location.lineNumber + 1 && site.getColumnNumber() === location.columnNumber + 1;
    if (!isThere || inspector.url()) return undefined;
    report();
    return "reported";
  }
}

module.exports = { Conditions };

//# sourceURL=proof-replay:conditions.cjs
