"use strict";
// One `bun test`. It may have many workers, and a new global object for each file, and none of them sees the others.
// So they share one file of records, named after the process that the user started, and are recorded as its children.

const { existsSync, readdirSync, writeFileSync } = require("node:fs");
const { readFile } = require("../node/files.cjs");
const { startTimeOf } = require("../node/platform.cjs");
const { recordStart, PARENT_VARIABLE } = require("../spool/lifetime.cjs");
const { Recording } = require("../spool/recording.cjs");
const { makeAmbientFolder, recordedWorkspace } = require("../start/ambient-folder.cjs");

const LONGEST_WAIT_MS = 1000;
// It tells the lines that ran by offsets in the compiled text, and nothing can shift those back.
const CHANGES_COVERAGE = "probes would change Bun's coverage report";

const { Bun } = /** @type {any} */ (globalThis);

class BunRun {
  #words;
  #id;
  /** @type {string | undefined} Set if the run made its own folder, in an agent's shell. */
  #ownFolder;

  /** @param {string[]} words Of the command line. */
  constructor(words) {
    this.#words = words;
    this.isWorker = words.includes("--test-worker");
    const pid = this.isWorker ? process.ppid : process.pid;
    this.#id = `bun-${pid}-${startTimeOf(pid)}`;
  }

  /** No worker learns the exit code, and in an agent's shell nothing else would record it. */
  folderInAgentShell() {
    const root = this.isWorker ? undefined : recordedWorkspace();
    if (!root) return undefined;
    const spool = `${root}/.proof-replay/spool`;
    const folders = existsSync(spool) ? readdirSync(spool).map((name) => `${spool}/${name}`) : [];
    const known = folders.find((folder) => existsSync(`${folder}/${this.#id}.ndjson`));
    return known ?? makeAmbientFolder(root, ["bun", ...this.#words]);
  }

  /** @param {string} directory */
  join(directory) {
    const [, given = "command"] = process.env[PARENT_VARIABLE]?.split(" ") ?? [];
    const root = new Recording(directory, this.#id);
    if (root.isFirstWriter) {
      recordStart(root, { entry: "", isTool: false, isThread: false });
      root.write("runner", { name: "bun" });
    }
    // A child counts only if its parent's first record came before its own.
    const isRecorded = () => readFile(`${directory}/${this.#id}.ndjson`)?.bytes.length;
    for (let waited = 0; waited < LONGEST_WAIT_MS && !isRecorded(); waited++) Bun.sleepSync(1);
    if (existsSync(`${directory}/ambient`) && this.#hasMade(directory)) this.#ownFolder = directory;
    return { root, starter: given === "command" ? "program" : given };
  }

  /** @param {number} exitCode */
  ended(exitCode) {
    if (this.#ownFolder) writeFileSync(`${this.#ownFolder}/ending`, JSON.stringify({ exitCode }));
  }

  /** @returns {string | undefined} */
  obstacleToProbes() {
    if (this.#testConfig().coverage) return `${CHANGES_COVERAGE}: take \`coverage = true\` out of bunfig.toml`;
    const isAskedFor = this.#words.some((word) => /^--coverage(-reporter|$)/.test(word));
    return isAskedFor ? `${CHANGES_COVERAGE}: run the tests once without --coverage` : undefined;
  }

  /** @param {string} directory */
  #hasMade(directory) {
    const { argv } = JSON.parse(String(readFile(`${directory}/ambient`)?.bytes));
    return String(argv) === String(["bun", ...this.#words]);
  }

  /** @returns {{coverage?: boolean}} */
  #testConfig() {
    const [path = "bunfig.toml"] = [...this.#valuesOf("--config"), ...this.#valuesOf("-c")];
    try {
      return Bun.TOML.parse(String(readFile(path)?.bytes ?? "")).test ?? {};
    } catch {
      return {};
    }
  }

  /** @param {string} option */
  #valuesOf(option) {
    return this.#words.flatMap((word, index) => {
      if (word === option) return this.#words.slice(index + 1, index + 2);
      return word.startsWith(`${option}=`) ? [word.slice(option.length + 1)] : [];
    });
  }
}

module.exports = { BunRun };
