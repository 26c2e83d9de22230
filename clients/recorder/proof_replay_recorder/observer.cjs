"use strict";
// Watches the project's code run in this thread: what loads, which probes are hit, how often functions are called.

const nodeInspector = require("node:inspector");
const { Counters } = require("./counters.cjs");
const { Coverage } = require("./coverage.cjs");
const { Inspector } = require("./inspector.cjs");
const { Probes } = require("./probes.cjs");
const { now } = require("./recording.cjs");
const { Script, Scripts } = require("./scripts.cjs");

// Reading counters after each test ties a branch to its test. Past this much time, they are read less often.
const COUNTER_BUDGET_MICROSECONDS = 300_000;

/** @typedef {import("node:inspector").Profiler.ScriptCoverage} ScriptCoverage */

class Observer {
  #inspector = new Inspector();
  #timeOnCounters = 0;
  #hitsBeforeTest = 0;

  /** @param {import("./recording.cjs").Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.scripts = new Scripts(recording);
    this.probes = new Probes(recording, this.#inspector);
    this.counters = new Counters(recording);
    const withBlocks = Object.values(recording.plan.changed).some((plan) => plan.counters.length);
    this.coverage = new Coverage(recording, this.#inspector, withBlocks, (scripts) => this.#onCounts(scripts));

    const onPause = recording.guard((/** @type {string[]} */ ids) => this.probes.onPause(ids));
    this.#inspector.on(
      "Debugger.scriptParsed",
      recording.guard((parsed) => this.#onScript(parsed)),
    );
    this.#inspector.on("Debugger.paused", ({ hitBreakpoints }) => {
      onPause(hitBreakpoints ?? []);
      this.#inspector.call("Debugger.resume");
    });
    this.#inspector.call("Debugger.enable");
    this.#yieldToDebugger();
  }

  fileStarted() {
    this.probes.rearm(0);
    this.counters.rearm();
  }

  fileEnded() {
    this.coverage.take();
  }

  /** @param {boolean} afterFailure What ran since then may be left over from the test that failed. */
  testStarted(afterFailure) {
    if (afterFailure) this.#rearmSinceTest();
    this.#hitsBeforeTest = this.probes.position;
  }

  /** @param {boolean} passed */
  testEnded(passed) {
    if (this.counters.areWaiting && (!passed || this.#timeOnCounters < COUNTER_BUDGET_MICROSECONDS)) {
      const start = now();
      this.coverage.take();
      this.#timeOnCounters += now() - start;
    }
    if (!passed) this.#rearmSinceTest();
  }

  exiting() {
    this.coverage.takeLast();
  }

  #rearmSinceTest() {
    this.probes.rearm(this.#hitsBeforeTest);
    this.counters.rearm();
  }

  /** @param {{scriptId: string, url: string, startLine: number, startColumn: number}} parsed */
  #onScript(parsed) {
    const file =
      parsed.url.includes("/node_modules/") && !this.recording.root.includes("/node_modules/")
        ? undefined
        : this.recording.projectPath(parsed.url);
    if (!file) return;
    const text = this.#inspector.call("Debugger.getScriptSource", { scriptId: parsed.scriptId }).scriptSource;
    const mapping = this.scripts.load(file, text);
    if (!mapping) return;
    this.scripts.identify(parsed.scriptId, mapping);
    const script = new Script(parsed, text, mapping);
    for (const source of mapping.sources) {
      const plan = this.scripts.planFor(source);
      if (!plan) continue;
      const offsets = this.probes.place(script, source, plan === "all" ? plan : plan.targets);
      if (plan !== "all" && this.coverage.countsBlocks) {
        offsets.push(...this.counters.watch(script, source, plan.counters));
      }
      this.recording.write("probes", { file: source.file, offsets });
    }
  }

  /** @param {ScriptCoverage[]} scripts */
  #onCounts(scripts) {
    this.counters.read(scripts);
    /** @type {Record<string, number[][]>} */
    const files = Object.create(null);
    for (const { scriptId, functions } of scripts) {
      const mapping = this.scripts.mappingOf(scriptId);
      for (const { startOffset, endOffset, count } of mapping ? functions.map(({ ranges }) => ranges[0]) : []) {
        const start = count ? mapping?.toSource(startOffset) : undefined;
        const end = start && mapping?.toSource(endOffset - 1, true);
        if (!start || start.source.problem || end?.source !== start.source) continue;
        (files[start.source.file] ??= []).push([start.offset, end.offset, count]);
      }
    }
    if (Object.keys(files).length) this.recording.write("counts", { files });
  }

  /** Resuming at every pause would make the user's own debugger useless. */
  #yieldToDebugger() {
    const giveUp = () => {
      this.#inspector.call("Debugger.disable");
      this.recording.write("blind", { reason: "a debugger was attached: run the tests without --inspect" });
    };
    if (nodeInspector.url()) giveUp();
    nodeInspector.open = new Proxy(nodeInspector.open, {
      apply(open, self, args) {
        giveUp();
        return Reflect.apply(open, self, args);
      },
    });
  }
}

module.exports = { Observer };

//# sourceURL=proof-replay:observer.cjs
