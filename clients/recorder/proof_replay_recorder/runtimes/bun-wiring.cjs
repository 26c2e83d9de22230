"use strict";
// Wires the recorder into Bun. Under `--isolate` this runs anew for each test file.

const { commandLine } = require("../node/platform.cjs");
const { recordStart, PARENT_VARIABLE } = require("../spool/lifetime.cjs");
const { Recording } = require("../spool/recording.cjs");
const { Report } = require("../spool/report.cjs");
const { followChildren, restoreEnvironment } = require("./bun-children.cjs");
const { recordExit } = require("./bun-exit.cjs");
const { BunModules } = require("./bun-modules.cjs");
const { BunRun } = require("./bun-run.cjs");
const { followServers } = require("./servers.cjs");
const { BunTests, isInTestRunner } = require("./bun-tests.cjs");

// The adapter leans on parts of Bun that are not documented, so it keeps to the versions that the tests pin.
const UNDERSTOOD = ">=1.5.0 <2";

const { Bun } = /** @type {any} */ (globalThis);

function enterBun() {
  const words = commandLine();
  const given = process.env.PROOF_REPLAY_RECORDING;
  const obstacle = obstacleTo(words);
  if (obstacle) {
    if (given) recordUnseen(given, obstacle);
  } else if (isInTestRunner()) {
    const run = new BunRun(words);
    const directory = given ?? run.folderInAgentShell();
    if (directory) recordTests(run, directory);
  } else if (given) {
    recordScript(given);
  }
  restoreEnvironment();
}

/**
 * @param {string[]} words Of the command line.
 * @returns {string | undefined} Why this process is not recorded, and the cure.
 */
function obstacleTo(words) {
  if (!Bun.semver.satisfies(Bun.version.split("-")[0], UNDERSTOOD)) {
    return `the recorder knows Bun 1.5 and later releases of Bun 1, and this ran on Bun ${Bun.version}`;
  }
  // It never exits, so nothing would tell of an error outside the tests.
  const watching = words.find((word) => word === "--watch" || word === "--hot");
  if (watching) return `it may have run in Bun with ${watching}: run the command without that`;
  // Such a program may compile the project's code by itself, as Jest and Vitest do.
  const tool = /.*\/node_modules\/((@[^/]+\/)?[^/]+)/.exec(Bun.main)?.[1];
  return tool && `it may have run in ${tool} under Bun: run ${tool} with Node`;
}

/**
 * @param {string} directory
 * @param {string} reason
 */
function recordUnseen(directory, reason) {
  const recording = new Recording(directory);
  recordStart(recording, { entry: "", isTool: true, isThread: false });
  recording.write("blind", { reason });
}

/**
 * @param {BunRun} run
 * @param {string} directory
 */
function recordTests(run, directory) {
  const { root, starter } = run.join(directory);
  process.env.PROOF_REPLAY_RECORDING = directory;
  process.env[PARENT_VARIABLE] = `${root.id} ${starter}`;
  const recording = new Recording(directory);
  const report = new Report(recording, {
    starter: recordStart(recording, { entry: "", isTool: false, isThread: false }),
    isBuilder: false,
  });
  recording.guard(() => {
    const modules = observe(report, run.obstacleToProbes());
    const tests = new BunTests(report, modules);
    const end = recordExit([recording, root], {
      isTestRunner: true,
      ownsListeners: () => modules.usesNodeTest,
      beforeExit: (exit) => tests.exiting(exit),
      onEnded: (code) => run.ended(code),
    });
    // A worker is never told of the run's end. The command's own exit code speaks for the rest.
    if (run.isWorker) tests.afterLastFile = () => end({ code: 0 });
  })();
}

/** @param {string} directory */
function recordScript(directory) {
  const recording = new Recording(directory);
  const starter = recordStart(recording, { entry: Bun.main, isTool: false, isThread: false });
  const report = new Report(recording, { starter, isBuilder: false });
  recording.guard(() => {
    const modules = observe(report);
    const beforeExit = () => {
      modules.reportUnseen();
      report.observer?.exiting();
    };
    recordExit([recording], { isTestRunner: false, ownsListeners: () => true, beforeExit });
  })();
}

/**
 * @param {Report} report
 * @param {string} [obstacle] To all probes.
 */
function observe(report, obstacle) {
  const modules = new BunModules(report.recording, obstacle);
  report.observeWith(modules.observer);
  followChildren(report.recording);
  followServers(report.recording, Bun);
  return modules;
}

module.exports = { enterBun };
