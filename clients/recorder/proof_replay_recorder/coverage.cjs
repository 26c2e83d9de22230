"use strict";
// Takes V8's execution counts without spoiling the user's own coverage: all sessions share one set of counters.

const { readdirSync } = require("node:fs");
const { Session } = require("node:inspector");
const { resolve } = require("node:path");
const { threadId } = require("node:worker_threads");
const { readFile } = require("./files.cjs");
const { wallClock } = require("./recording.cjs");

/** @typedef {import("node:inspector").Profiler.ScriptCoverage} ScriptCoverage */

class Coverage {
  // Another session has started coverage. It takes the counts, and we get a copy.
  isBorrowed = false;
  #isOwn = false;
  // Node itself collects, into NODE_V8_COVERAGE.
  #isNodes = Boolean(process.env.NODE_V8_COVERAGE) || process.execArgv.includes("--experimental-test-coverage");
  #nodesFolder = process.env.NODE_V8_COVERAGE && resolve(process.env.NODE_V8_COVERAGE);

  /**
   * @param {import("./recording.cjs").Recording} recording
   * @param {import("./inspector.cjs").Inspector} inspector
   * @param {(scripts: ScriptCoverage[]) => void} onCounts
   */
  constructor(recording, inspector, onCounts) {
    this.inspector = inspector;
    this.onCounts = recording.guard(onCounts);
    this.countsBlocks = this.#isNodes;
    this.#listenToOtherSessions();
  }

  /** @param {() => boolean} needsBlocks Block counters slow busy code down, so they are on only when needed. */
  start(needsBlocks) {
    if (this.#isNodes || this.isBorrowed || this.#isOwn) return;
    this.#isOwn = true;
    this.countsBlocks = needsBlocks();
    this.inspector.call("Profiler.enable");
    this.inspector.call("Profiler.startPreciseCoverage", { callCount: true, detailed: this.countsBlocks });
  }

  /** Deliver the counts since the last take, if they are ours to take. */
  take() {
    if (!this.#isOwn || this.isBorrowed) return;
    this.onCounts(this.inspector.call("Profiler.takePreciseCoverage")?.result ?? []);
  }

  takeLast() {
    const folder = this.#nodesFolder;
    if (!folder) return this.take();
    const isOwn = (/** @type {string} */ name) =>
      name.startsWith(`coverage-${process.pid}-`) && name.endsWith(`-${threadId}.json`);
    // This writes the counts to the user's folder, where their tool finds them as usual.
    require("node:v8").takeCoverage();
    for (const name of readdirSync(folder).filter(isOwn)) {
      this.onCounts(JSON.parse(String(readFile(`${folder}/${name}`)?.bytes)).result);
    }
    // Node writes once more on exit, to a name that holds the millisecond. It must not be the same one.
    for (const start = wallClock(); wallClock() === start;);
    return undefined;
  }

  #listenToOtherSessions() {
    const coverage = this;
    // The promise API binds `post` when it is first imported, so it gets this one too.
    Session.prototype.post = new Proxy(Session.prototype.post, {
      apply(post, session, args) {
        const callback = args.at(-1);
        if (args[0] === "Profiler.startPreciseCoverage") {
          coverage.take();
          coverage.isBorrowed = true;
          coverage.countsBlocks = Boolean(args[1]?.detailed && args[1].callCount);
        } else if (args[0] === "Profiler.takePreciseCoverage" && typeof callback === "function") {
          args[args.length - 1] = (/** @type {unknown} */ error, /** @type {any} */ reply) => {
            if (reply) coverage.onCounts(reply.result);
            callback(error, reply);
          };
        }
        return Reflect.apply(post, session, args);
      },
    });
  }
}

module.exports = { Coverage };

//# sourceURL=proof-replay:coverage.cjs
