"use strict";
// What a runner's adapter calls to say what the runner is doing. An adapter needs nothing else.

const { describeError } = require("./lifetime.cjs");

/**
 * @typedef {"passed" | "failed" | "skipped"} Outcome
 * @typedef {object} Adapter
 * @property {(report: Report, self: Self) => void} attach Called in every thread, before the program starts.
 * @typedef {object} Self
 * @property {string} entry The real path of the program's main script.
 * @property {boolean} isThread
 */

class Report {
  #nextSpan = 1;
  #lastFailed = false;
  /** @type {import("./observer.cjs").Observer | undefined} */
  observer;
  /** An adapter clears this in a process that runs none of the project's code. */
  needsObserver = true;
  /** @type {(() => void)[]} */
  beforeExit = [];

  /** @param {import("./recording.cjs").Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.guard = recording.guard.bind(recording);
  }

  /**
   * This process is one execution of a runner: the tests in it and in its children are one test run.
   * @param {string} name
   */
  runnerStarted(name) {
    this.recording.write("runner", { name });
  }

  /** @param {string} path */
  fileStarted(path) {
    this.recording.write("file", { file: this.#name(path) });
    this.observer?.fileStarted();
  }

  /**
   * The file failed outside any test.
   * @param {string} path
   * @param {unknown} error
   * @param {{whileLoading: boolean}} when
   */
  fileFailed(path, error, { whileLoading }) {
    this.recording.write("file-error", { file: this.#name(path), error: describeError(error), whileLoading });
  }

  /**
   * @param {string} path
   * @param {{isScript?: boolean}} [kind] A script defines no tests: it passes by running to its end.
   */
  fileEnded(path, { isScript } = {}) {
    this.observer?.fileEnded();
    this.recording.write("file-end", { file: this.#name(path), isScript });
  }

  /**
   * A test or suite starts to run.
   * @param {string[]} [name] In case that the process ends inside it.
   * @returns {number} Its span: what runs from now to `end` is credited to it.
   */
  begin(name) {
    this.observer?.testStarted(this.#lastFailed);
    this.#lastFailed = false;
    this.recording.write("begin", { span: this.#nextSpan, name });
    return this.#nextSpan++;
  }

  /**
   * @param {number} span
   * @param {Outcome | "group"} outcome A group is a suite, or a test that failed only through its subtests.
   */
  end(span, outcome) {
    if (outcome !== "group") {
      this.#lastFailed = outcome !== "passed";
      this.observer?.testEnded(outcome === "passed");
    }
    this.recording.write("end", { span, outcome });
  }

  /** @param {{path: string, name: string[], outcome: Outcome, error?: unknown, span?: number}} result */
  result({ path, name, outcome, error, span }) {
    const message = outcome === "failed" ? describeError(error).message : undefined;
    this.recording.write("result", { file: this.#name(path), name, outcome, message, span });
  }

  /** @param {string} path */
  #name(path) {
    return this.recording.projectPath(path) ?? path;
  }
}

module.exports = { Report };

//# sourceURL=proof-replay:report.cjs
