"use strict";
// Says which responses the browser holds for the recorder. Each costs about as much as a small module does by itself.
// Vite's dev server gives each source file an address of its own, so after its first page the unchanged ones may pass.

const { posix } = require("node:path");

const VITE_CLIENT = "/@vite/client";
// The browser tries each pattern on each request.
const MOST_PATTERNS = 200;
// A build may hold any of the project's code, whatever it is called.
const BUILDS = ["*js", "*js\\?t=*"];
// A service worker passes a page's request for a script on as one for data.
const RELAYED = ["js", "ts", "sx", ".vue", ".svelte"].flatMap((ending) => [`*${ending}`, `*${ending}\\?*`]);

class Holding {
  /** Whether some scripts may have passed. */
  hasNarrowed = false;
  /** @type {Set<string>} Those of the project's pages and scripts. */
  #origins = new Set();
  /** @type {Set<string>} The names at the end of the addresses that need the recorder, beside those of changed files. */
  #names = new Set();
  #isVite = false;
  #hasServiceWorker = false;
  #current = "";

  /**
   * @param {import("../spool/recording.cjs").Recording} recording
   * @param {import("./pipe.cjs").Pipe} pipe
   */
  constructor(recording, pipe) {
    this.recording = recording;
    this.pipe = pipe;
  }

  /** @param {string} url Of a page or script on one of the project's servers. */
  noteAddress(url) {
    const { origin, pathname } = new URL(url);
    this.#origins.add(origin);
    this.#isVite ||= pathname.endsWith(VITE_CLIENT);
  }

  /** @param {string} url Of a script that must be held from now on. */
  keep(url) {
    this.#names.add(posix.basename(new URL(url).pathname));
  }

  expectServiceWorker() {
    this.#hasServiceWorker = true;
  }

  /** @returns {Promise<boolean>} False if the browser refuses. */
  async update() {
    const scripts = this.#narrowed();
    const patterns = [
      // A worker's main script is of the type "Other".
      ...["Document", "Other"].map((resourceType) => ({ resourceType })),
      ...(scripts ?? ["*"]).map((urlPattern) => ({ urlPattern, resourceType: "Script" })),
      ...(this.#hasServiceWorker ? RELAYED : []).map((urlPattern) => ({ urlPattern, resourceType: "XHR" })),
    ].map((pattern) => ({ ...pattern, requestStage: "Response" }));
    if (this.#current === (this.#current = JSON.stringify(patterns))) return true;
    this.hasNarrowed ||= Boolean(scripts);
    return !(await this.pipe.ask("Fetch.enable", { patterns })).error;
  }

  #narrowed() {
    const changed = this.recording.plan.changedFiles.map((file) => posix.basename(file));
    // With no changed file this may be a challenge, where each script is checked for being that of the copy.
    if (!this.#isVite || this.#origins.size > 1 || this.#hasServiceWorker || !changed.length) return undefined;
    // An address escapes some characters, and a pattern others.
    const names = new Set([...changed, ...this.#names].map((name) => `*/${name.replace(/[^\w.-]+/g, "*")}*`));
    return names.size <= MOST_PATTERNS ? [...BUILDS, ...names] : undefined;
  }
}

module.exports = { Holding };
