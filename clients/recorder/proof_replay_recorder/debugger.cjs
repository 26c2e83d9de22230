"use strict";
// V8's debugger: it announces scripts and stops at probes. While it is on, V8 keeps no cache of compiled code.

const nodeInspector = require("node:inspector");
const { beforeCall } = require("./hooks.cjs");

/** @typedef {{scriptId: string, url: string, startLine: number, startColumn: number}} Parsed */

class Debugger {
  isOn = false;
  #hasYielded = false;

  /**
   * @param {import("./recording.cjs").Recording} recording
   * @param {import("./inspector.cjs").Inspector} inspector
   * @param {{onScript: (parsed: Parsed) => void, onProbes: (ids: string[]) => void}} listeners
   */
  constructor(recording, inspector, { onScript, onProbes }) {
    this.recording = recording;
    this.inspector = inspector;
    const [script, probes] = [recording.guard(onScript), recording.guard(onProbes)];
    // As it is turned on, it announces the old scripts again.
    inspector.on("Debugger.scriptParsed", (parsed) => this.isOn && script(parsed));
    inspector.on("Debugger.paused", ({ hitBreakpoints = [] }) => {
      probes(hitBreakpoints);
      if (nodeInspector.url()) this.#yieldToUser();
      else inspector.call("Debugger.resume");
    });
    if (nodeInspector.url()) this.#yieldToUser();
    beforeCall(nodeInspector, "open", () => this.#yieldToUser());
  }

  turnOn() {
    if (this.isOn || this.#hasYielded) return;
    this.inspector.call("Debugger.enable");
    this.isOn = true;
  }

  turnOff() {
    if (this.isOn) this.inspector.call("Debugger.disable");
    this.isOn = false;
  }

  /** Resuming at every pause would make the user's own debugger useless. */
  #yieldToUser() {
    this.#hasYielded = true;
    this.turnOff();
    this.recording.write("blind", { reason: "a debugger was attached: run the tests without --inspect" });
  }
}

module.exports = { Debugger };

//# sourceURL=proof-replay:debugger.cjs
