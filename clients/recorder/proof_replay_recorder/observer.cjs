"use strict";
// Watches the project's code run in this thread: what loads, which probes are hit, how often functions are called.

const { watch } = require("node:fs");
const { callsIn } = require("./calls.cjs");
const { Counters } = require("./counters.cjs");
const { Coverage } = require("./coverage.cjs");
const { Debugger } = require("./debugger.cjs");
const { beforeCall } = require("./hooks.cjs");
const { Inspector } = require("./inspector.cjs");
const { Probes } = require("./probes.cjs");
const { now } = require("./recording.cjs");
const { Script, Scripts } = require("./scripts.cjs");

// Reading counters after each test ties a branch to its test. Past this much time, they are read less often.
const COUNTER_BUDGET_MICROSECONDS = 300_000;

/**
 * @typedef {import("node:inspector").Profiler.ScriptCoverage} ScriptCoverage
 * @typedef {import("./mappings.cjs").Mapping} Mapping
 */

class Observer {
  #inspector = new Inspector();
  #timeOnCounters = 0;
  /** @type {Map<number, number>} For each running test, the probes' position as it began. */
  #positions = new Map();
  /** @type {number | undefined} That of the last test, if it failed. */
  #failedFrom;
  #isFirstInFile = false;
  #runsTests = false;
  #followsTests = false;
  #watchesOutput = false;
  #hasSandbox = false;
  /** Code outside the sandbox has probes, so the debugger stays on. */
  #staysOn = false;

  /**
   * @param {import("./recording.cjs").Recording} recording
   * @param {import("./report.cjs").Report["countsCalls"]} countsCalls
   */
  constructor(recording, countsCalls) {
    this.recording = recording;
    this.scripts = new Scripts(recording);
    this.probes = new Probes(recording, this.#inspector, (ids) => this.#onProbes(ids));
    this.counters = new Counters(recording);
    this.coverage = new Coverage(recording, this.#inspector, (scripts) => this.#onCounts(scripts));
    this.debugger = new Debugger(recording, this.#inspector, {
      onScript: (parsed) => this.#onScript(parsed),
      onProbes: (ids) => this.#onProbes(ids),
    });
    if (countsCalls === "always") this.startCounting();
    this.debugger.turnOn();
  }

  startCounting() {
    this.coverage.start(() => Object.values(this.recording.plan.changed).some((plan) => plan.counters.length));
  }

  /**
   * Jest compiles every module again for each test file, which is cheap only while the debugger is off.
   * So it is turned on only from the moment that a changed file is compiled, to the end of that test file.
   */
  useSandbox() {
    if (this.#hasSandbox) return;
    this.#hasSandbox = true;
    this.#staysOn = !this.probes.isEmpty;
    if (!this.#staysOn) this.debugger.turnOff();
    const vm = require("node:vm");
    const onText = this.recording.guard((/** @type {unknown} */ text, /** @type {any} */ options) => {
      const file = !this.debugger.isOn && this.recording.projectPath(options?.filename ?? options?.identifier);
      const mapping = file && this.scripts.load(file, String(text));
      if (mapping && mapping.sources.some((source) => this.scripts.planFor(source))) this.debugger.turnOn();
    });
    beforeCall(vm, "compileFunction", (args) => onText(args[0], args[2]));
    beforeCall(vm, "Script", (args) => onText(args[0], args[1]));
    if (vm.SourceTextModule) beforeCall(vm, "SourceTextModule", (args) => onText(args[0], args[1]));
  }

  fileStarted() {
    this.#runsTests = this.#isFirstInFile = true;
    this.#failedFrom = undefined;
    this.startCounting();
    this.#rearm(0);
  }

  fileEnded() {
    this.coverage.take();
    if (!this.#hasSandbox || this.#staysOn) return;
    this.debugger.turnOff();
    this.probes.forget();
    // Jest's own V8 coverage is taken after this.
    if (!this.coverage.isBorrowed) this.counters.forget();
  }

  /** @param {number} span */
  testStarted(span) {
    // What ran since the last test failed may be left over from it.
    if (this.#failedFrom !== undefined) this.#rearm(this.#failedFrom);
    if (this.#failedFrom !== undefined || this.#isFirstInFile) this.recording.signal("rearm");
    this.#failedFrom = undefined;
    this.#isFirstInFile = false;
    this.#positions.set(span, this.probes.position);
  }

  /**
   * @param {number} span
   * @param {boolean} passed
   */
  testEnded(span, passed) {
    this.#readCounters({ atAnyCost: !passed });
    this.#failedFrom = passed ? undefined : (this.#positions.get(span) ?? 0);
    this.#positions.delete(span);
    if (this.#failedFrom !== undefined) this.#rearm(this.#failedFrom);
  }

  exiting() {
    this.coverage.takeLast();
  }

  #readCounters({ atAnyCost = false } = {}) {
    if (!this.counters.areWaiting || (!atAnyCost && this.#timeOnCounters > COUNTER_BUDGET_MICROSECONDS)) return;
    const start = now();
    this.coverage.take();
    this.#timeOnCounters += now() - start;
  }

  /** A server may be killed as soon as it has answered. */
  #readCountersBeforeOutput() {
    if (this.#runsTests || this.#watchesOutput) return;
    this.#watchesOutput = true;
    const read = this.recording.guard(() => this.#runsTests || this.#readCounters());
    beforeCall(require("node:net").Socket.prototype, "write", read);
  }

  /** @param {number} position */
  #rearm(position) {
    this.probes.rearm(position);
    this.counters.rearm();
  }

  /** @param {import("./debugger.cjs").Parsed} parsed */
  #onScript(parsed) {
    const file = this.recording.projectPath(parsed.url);
    if (!file) return;
    const text = this.#inspector.call("Debugger.getScriptSource", { scriptId: parsed.scriptId }).scriptSource;
    const mapping = this.scripts.load(file, text);
    if (!mapping) return;
    this.scripts.identify(parsed.scriptId, mapping);
    const script = new Script(parsed, text, mapping);
    for (const source of mapping.sources) {
      this.probes.retireOlder(source);
      this.counters.retireOlder(source);
      const plan = this.scripts.planFor(source);
      if (!plan) continue;
      const offsets = this.probes.place(script, source, plan === "all" ? plan : plan.targets);
      const spans = plan !== "all" && this.coverage.countsBlocks ? plan.counters : [];
      const counters = this.counters.watch(script, source, spans);
      if (counters.length) this.#readCountersBeforeOutput();
      this.recording.write("probes", { file: source.file, offsets, counters });
    }
  }

  /** @param {string[]} breakpointIds */
  #onProbes(breakpointIds) {
    this.probes.onPause(breakpointIds);
    if (this.#runsTests || this.#followsTests) return;
    // A server may outlive a test, so it puts its probes back whenever a process that runs tests does.
    this.#followsTests = true;
    this.recording.signal("rearm", "");
    const rearm = this.recording.guard(() => this.#runsTests || this.#rearm(0));
    try {
      watch(`${this.recording.directory}/rearm`, { persistent: false }, rearm).on("error", () => {});
    } catch {
      // Out of watches, or the recording is over. Only the first test to reach a statement is credited.
    }
  }

  /** @param {ScriptCoverage[]} covered */
  #onCounts(covered) {
    this.counters.read(covered);
    const files = callsIn(covered, this.scripts);
    if (Object.keys(files).length) this.recording.write("counts", { files });
  }
}

module.exports = { Observer };

//# sourceURL=proof-replay:observer.cjs
