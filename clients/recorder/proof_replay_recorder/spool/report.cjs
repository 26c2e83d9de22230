"use strict";
// What a runner's adapter calls to say what the runner is doing. An adapter needs nothing else.

const { describeError, recordPageStart, tellChildren } = require("./lifetime.cjs");
const { Recording, wallClock } = require("./recording.cjs");
const { awaitTurn } = require("./turn.cjs");

/**
 * @typedef {"passed" | "failed" | "skipped"} Outcome
 * @typedef {object} Adapter
 * @property {(report: Report, self: Self) => void} attach Called in every thread, before the program starts.
 * @typedef {object} Self
 * @property {string} entry The real path of the program's main script.
 * @property {boolean} isThread
 * @typedef {object} PageRunner A runner whose tests run in a browser's pages.
 * @property {string} script The text of a function for each document, which is given `tell` and `rearm`.
 * @property {(report: Report, rearm: () => void) => (news: any) => void} listen Hears what one page tells.
 */

class Report {
  #nextSpan = 1;
  #hasNamedRunner = false;
  /** @type {string | undefined} */
  #file;
  #ownsProcess = false;
  #isUnderTest;
  #isProgram;
  /** @type {import("../observing/observer.cjs").Observer | undefined} */
  observer;
  /** An adapter clears this in a process that runs none of the project's code. */
  needsObserver = true;
  /**
   * Coverage slows code down, so a runner's own work is better left out.
   * @type {"always" | "from-first-file" | "never"}
   */
  countsCalls = "always";
  /** @type {(() => void)[]} */
  beforeExit = [];
  /** @type {PageRunner | undefined} */
  pageRunner;
  #isOfPage = false;

  /**
   * @param {import("./recording.cjs").Recording} recording
   * @param {{starter: import("./lifetime.cjs").Starter, isBuilder: boolean}} origin
   */
  constructor(recording, { starter, isBuilder }) {
    this.recording = recording;
    this.guard = recording.guard.bind(recording);
    this.#isUnderTest = starter === "test";
    this.#isProgram = starter === "command" && !isBuilder;
  }

  /**
   * Calls are counted only in the tests' own processes, and never in an agent's shell.
   * @returns {import("../coverage/coverage.cjs").Mode}
   */
  get coverageMode() {
    if (this.countsCalls === "never" || (this.countsCalls === "from-first-file" && !this.#file)) return "off";
    const isTestsOwn = !this.#isUnderTest && (this.#hasNamedRunner || this.#isProgram);
    return isTestsOwn && this.recording.plan.countsCalls ? "counts" : "ran";
  }

  forPage() {
    const report = new Report(new Recording(this.recording.directory), { starter: "program", isBuilder: false });
    report.#isOfPage = true;
    recordPageStart(report.recording, this.recording);
    return report;
  }

  /** @param {import("../observing/observer.cjs").Observer} observer */
  observeWith(observer) {
    this.observer = observer;
    if (this.#file) observer.fileStarted(this.#file);
  }

  /**
   * This process is one execution of a runner: the tests in it and in its children are one test run.
   * @param {string} name
   * @param {{isWorker?: boolean}} [role] A worker says this of its parent.
   */
  runnerStarted(name, { isWorker } = {}) {
    if (!this.#hasNamedRunner) this.recording.write("runner", { name, isWorker });
    this.#hasNamedRunner = true;
  }

  /** From now on, each test file loads every module anew, through `node:vm`, and drops them at its end. */
  usesSandbox() {
    this.recording.write("sandbox", {});
  }

  /** @param {string} runner With its version. */
  notUnderstood(runner) {
    const message = `the recorder does not know ${runner}, so the whole command counts as one test`;
    this.recording.write("notice", { message });
    this.countsCalls = "always";
  }

  /**
   * In watch mode, what ran since the last call is one test run.
   * @param {{failed: boolean}} verdict The runner's own.
   */
  passEnded({ failed }) {
    this.recording.write("pass-end", { failed: Boolean(failed), endedAt: wallClock() });
    this.recording.signal("passes");
  }

  /**
   * @param {string} path
   * @param {object} [how]
   * @param {boolean} [how.ownsProcess] The process's exit code is this file's.
   */
  fileStarted(path, { ownsProcess } = {}) {
    this.#file = this.#name(path);
    awaitTurn(this.recording, this.#file);
    this.#ownsProcess = Boolean(ownsProcess);
    this.#write("file", { file: this.#file, ownsProcess });
    if (!this.#isOfPage) tellChildren(this.recording, "test");
    this.observer?.fileStarted(this.#file);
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
    this.observer?.fileEnded({ isLast: this.#ownsProcess });
    this.#write("file-end", { file: this.#name(path), isScript });
  }

  /**
   * A test or suite starts to run.
   * @param {string[]} [name] In case that the process ends inside it.
   * @returns {number} Its span: what runs from now to `end` is credited to it.
   */
  begin(name) {
    const span = this.#nextSpan++;
    this.#write("begin", { span, name });
    this.observer?.testStarted(span);
    return span;
  }

  /**
   * @param {number} span
   * @param {Outcome | "group"} outcome A group is a suite, a test that never ran, or one that only its subtests failed.
   */
  end(span, outcome) {
    this.observer?.testEnded(span, outcome);
    this.#write("end", { span, outcome });
  }

  /**
   * @param {object} result
   * @param {string} result.path
   * @param {string[]} result.name
   * @param {Outcome} result.outcome
   * @param {unknown} [result.error]
   * @param {number} [result.span]
   * @param {boolean} [result.retried] An earlier attempt failed.
   * @param {string} [result.key] Where each attempt is reported: the last result with this key stands.
   */
  result({ path, name, outcome, error, span, retried, key }) {
    const message = outcome === "failed" ? describeError(error).message : undefined;
    const file = this.#name(path);
    this.recording.write("result", { file, name, outcome, message, span, retried: retried || undefined, key });
  }

  /**
   * For a record that changes which tests a hit is credited to.
   * @param {string} type
   * @param {object} fields
   */
  #write(type, fields) {
    this.observer?.flush();
    this.recording.write(type, fields);
  }

  /** @param {string} path */
  #name(path) {
    return this.recording.projectPath(path) ?? path;
  }
}

module.exports = { Report };
