"use strict";
// Watches the project's code run in this thread: what loads, which probes are hit, and which functions are called.

const { watch } = require("node:fs");
const { EvaluatedModules, isNextDevOutput, hasOwnModule, hasAsyncModule } = require("./bundles.cjs");
const { Scripts } = require("./scripts.cjs");
const { isModuleLoading } = require("./servers.cjs");
const { awaitTurn } = require("../spool/turn.cjs");

const TURNED_OFF = "PROOF_REPLAY_PROBES=0 turned the probes off: run the tests without it";
const UNSEEN =
  "it was compiled out of the recorder's sight, by `eval` or a preload that came first: import it as usual";
const HANDED_OVER =
  "a test may have handed its text to the browser, as `page.evaluate` does, where it has no probes: let the page import it";

/**
 * @typedef {object} Engine
 * @property {Pick<import("../coverage/coverage.cjs").Coverage, "start" | "allowInlining" | "take" | "takeLast">} coverage
 * @property {Pick<import("./stacks.cjs").Stacks, "probed">} stacks
 * @property {() => void} [watch] Starts to hand the observer what loads.
 */

class Observer {
  /** @type {(() => void)[]} Called whenever hits are to be reported anew. */
  rearmListeners = [];
  isTurnedOff = process.env.PROOF_REPLAY_PROBES === "0";
  /** @type {import("../probes/probes.cjs").Probes | undefined} */
  #probes;
  /** @type {Map<number, number>} For each running test, the probes' position as it began. */
  #positions = new Map();
  /** @type {number | undefined} That of the last test, if it failed. */
  #failedFrom;
  #isFirstInFile = false;
  #runsTests = false;
  #followsTests = false;
  /** @type {boolean | undefined} In Next's dev server: whatever is not a module's loading is a request's own work. */
  #tellsRequests;
  #stacks;

  /**
   * @param {import("../spool/recording.cjs").Recording} recording
   * @param {() => import("../coverage/coverage.cjs").Mode} coverageMode
   * @param {(observer: Observer) => Engine} [attach] To a runtime other than Node.
   */
  constructor(recording, coverageMode, attach = attachToNode) {
    this.recording = recording;
    this.coverageMode = coverageMode;
    this.scripts = new Scripts(recording);
    const engine = attach(this);
    this.coverage = engine.coverage;
    this.#stacks = engine.stacks;
    engine.watch?.();
  }

  /**
   * @param {string} url
   * @param {string} text
   * @param {import("../origins/syntax.cjs").Goal} goal
   * @returns {string} The text to compile instead.
   */
  beforeCompile(url, text, goal) {
    const file = this.recording.projectPath(url);
    if (!file || this.#probes?.areIn(text)) return text;
    if (this.isDevBundle(file) && EvaluatedModules.areIn(text)) return this.#withModulesProbed(text);
    // The rest of Next's output is its runtime, its manifests and dependencies.
    const script = (!this.isDevBundle(file) || hasOwnModule(text)) && this.scripts.find(file, text);
    const isScaffolding =
      script && this.isDevBundle(file) && !script.mapping.isCompiled && script.text.includes("sourceMappingURL");
    return script && !isScaffolding ? this.beforeRun(url, script, goal) : text;
  }

  /**
   * For a module that Vite is about to run on the server.
   * @param {string} name What V8 will call it.
   * @param {string} path
   * @param {string} text
   * @returns {string} The text to compile instead.
   */
  beforeEvaluating(name, path, text) {
    const file = this.recording.projectPath(path);
    const script = file && this.scripts.find(file, text);
    return script ? this.beforeRun(name, script, "script") : text;
  }

  /** @param {string} file */
  isDevBundle(file) {
    return isNextDevOutput(file);
  }

  /** The probes of a browser's scripts are numbered along with this thread's own. */
  probesForBrowser() {
    const probes = this.#loadProbes();
    /** @type {Set<import("./scripts.cjs").Script>} */
    const quoted = new Set();
    probes.onQuoted ??= (script) => {
      if (!quoted.has(script)) script.reportObstacle(HANDED_OVER);
      quoted.add(script);
    };
    return probes;
  }

  /** @param {import("./scripts.cjs").Script} script */
  probeForBrowser(script) {
    if (script.differs) return;
    for (const source of script.mapping.sources) this.#probes?.retireOlder(source);
    if (script.wanted.length && !script.obstacle) this.#loadProbes().insertInto(script, "commonjs");
  }

  /**
   * @param {string} url
   * @param {import("./scripts.cjs").Script} script
   * @param {import("../origins/syntax.cjs").Goal} goal
   * @returns {string} The text to compile.
   */
  beforeRun(url, script, goal) {
    awaitTurn(this.recording, script.file);
    script.reportLoad();
    for (const source of script.mapping.sources) this.#probes?.retireOlder(source);
    this.startCoverage();
    if (this.isTurnedOff || script.obstacle) script.reportObstacle(script.obstacle ?? TURNED_OFF);
    else if (script.wanted.length) this.#loadProbes().insertInto(script, goal);
    if (script.probed && script.loadPoints)
      this.#tellsRequests = this.#tellsRequests !== false && !hasAsyncModule(script.text);
    if (script.probed) this.#stacks.probed.set(url, script.probed);
    else this.#stacks.probed.delete(url);
    return (script.probed ?? script).text;
  }

  /**
   * @param {import("node:vm").Context} context
   * @param {string} url Of a script with probes.
   */
  beforeRunIn(context, url) {
    const script = this.scripts.latest(url);
    if (script) this.#probes?.prepare(script, context);
    else this.#probes?.realms.prepare(context);
  }

  /** @param {string} url Of a script that did not pass through `beforeCompile`. */
  ranUnseen(url) {
    const file = this.recording.projectPath(url);
    const script = file && !file.endsWith(".json") && !this.isDevBundle(file) && this.scripts.find(file);
    if (!script) return;
    script.reportLoad();
    script.reportObstacle(UNSEEN);
  }

  startCoverage() {
    if (!this.isTurnedOff) this.coverage.start(this.coverageMode());
  }

  /** Hits are credited by their time, so those of a test are written before anything else is said about it. */
  flush() {
    this.#probes?.flush();
  }

  /** @param {string} file */
  fileStarted(file) {
    this.#runsTests = this.#isFirstInFile = true;
    this.#failedFrom = undefined;
    this.scripts.noteTestFile(file);
    this.startCoverage();
    this.#rearm(0);
  }

  /** @param {{isLast: boolean}} file Taking coverage is dear, so that of a process's only file is left for its exit. */
  fileEnded({ isLast }) {
    this.#positions.clear();
    if (!isLast) this.coverage.take();
  }

  /** @param {number} span */
  testStarted(span) {
    // What ran since the last test failed may be left over from it.
    if (this.#failedFrom !== undefined) this.#rearm(this.#failedFrom);
    if (this.#failedFrom !== undefined || this.#isFirstInFile) this.recording.signal("rearm");
    this.#failedFrom = undefined;
    this.#isFirstInFile = false;
    this.#positions.set(span, this.#probes?.position ?? 0);
  }

  /**
   * @param {number} span
   * @param {import("../spool/report.cjs").Outcome | "group"} outcome
   */
  testEnded(span, outcome) {
    if (outcome !== "group") this.#failedFrom = outcome === "passed" ? undefined : (this.#positions.get(span) ?? 0);
    this.#positions.delete(span);
    if (outcome !== "group" && this.#failedFrom !== undefined) this.#rearm(this.#failedFrom);
  }

  exiting() {
    this.flush();
    this.#positions.clear();
    this.coverage.takeLast();
  }

  /** @param {string} bundle */
  #withModulesProbed(bundle) {
    const probed = new EvaluatedModules(bundle).withProbes((name, code) => {
      const { scripts } = this.scripts.served(name, code);
      for (const script of scripts) this.beforeRun(name, script, "commonjs");
      return scripts[0]?.probed?.text;
    });
    return probed?.text ?? bundle;
  }

  /** @param {number} position */
  #rearm(position) {
    this.#probes?.rearm(position);
    for (const listener of this.rearmListeners) listener();
  }

  #loadProbes() {
    if (this.#probes) return this.#probes;
    this.#probes = new (require("../probes/probes.cjs").Probes)(this.recording, () => this.#onHit());
    this.#probes.realms.prepare();
    this.coverage.allowInlining();
    return this.#probes;
  }

  /** Undefined where only the time of a hit can tell. */
  #isForRequest() {
    if (this.#runsTests) return undefined;
    return isModuleLoading() ? false : this.#tellsRequests || undefined;
  }

  #onHit() {
    // Outside a test, nothing says that this process will live to write it later.
    if (!this.#positions.size) this.#probes?.flush({ isForRequest: this.#isForRequest() });
    if (this.#runsTests || this.#followsTests) return;
    // A server may outlive a test, so it arms its probes again whenever a process that runs tests does.
    this.#followsTests = true;
    this.recording.signal("rearm", "");
    const rearm = this.recording.guard(() => this.#runsTests || this.#rearm(0));
    try {
      watch(`${this.recording.directory}/rearm`, { persistent: false }, rearm).on("error", () => {});
    } catch {
      // Out of watches, or the recording is over. Only the first test to reach a statement is credited.
    }
  }
}

/**
 * @param {Observer} observer
 * @returns {Engine}
 */
function attachToNode(observer) {
  const inspector = new (require("../node/inspector.cjs").Inspector)();
  const internals = new (require("../loading/internals.cjs").Internals)(inspector);
  const coverage = new (require("../coverage/coverage.cjs").Coverage)(observer, inspector, internals);
  const stacks = new (require("./stacks.cjs").Stacks)(observer.recording, internals);
  return {
    coverage,
    stacks,
    watch() {
      require("../loading/commonjs.cjs").watchCommonJs(observer, internals);
      require("../loading/es-modules.cjs").watchEsModules(observer, internals);
      require("../loading/vm-scripts.cjs").watchVm(observer);
    },
  };
}

module.exports = { Observer };
