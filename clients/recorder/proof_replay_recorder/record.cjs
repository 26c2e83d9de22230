"use strict";
// Wires the recorder into one thread.

const { isMainThread, parentPort } = require("node:worker_threads");
const { followChildren } = require("./children.cjs");
const { pathOf } = require("./files.cjs");
const { recordStart, recordEnd } = require("./lifetime.cjs");
const { Recording } = require("./recording.cjs");
const { Report } = require("./report.cjs");

/** @type {import("./report.cjs").Adapter[]} */
const ADAPTERS = [require("./runners/node-test.cjs")];
// These start tests or compile them, and run none of the project's code. Only their exit code matters.
const TOOL = new RegExp(
  [
    "/node_modules/(npm|pnpm|yarn|corepack|typescript|turbo|c8|cross-env|concurrently|npm-run-all2?|rimraf)/",
    "/node_modules/(tsx/dist/cli|nyc/bin/nyc)\\.",
    "/(npm-cli|npx-cli|pnpm|yarn(-[\\d.]+)?)\\.[cm]?js$",
  ].join("|"),
);

/** @param {string} directory */
function record(directory) {
  // The thread of module hooks has no parent port. It compiles the project's code and runs none.
  if (!isMainThread && !parentPort) return;
  const recording = new Recording(directory);
  const isThread = !isMainThread;
  const entry = isThread ? "" : mainScript();
  const isTool = TOOL.test(entry);
  const report = new Report(recording);

  recordStart(recording, { entry: recording.projectPath(entry), isTool, isThread });
  recordEnd(recording, () => {
    for (const hook of report.beforeExit) hook();
    report.observer?.exiting();
  });
  recording.guard(followChildren)(recording);
  if (isTool) return;
  for (const adapter of ADAPTERS) recording.guard(adapter.attach)(report, { entry, isThread });
  if (report.needsObserver) {
    report.observer = recording.guard(() => new (require("./observer.cjs").Observer)(recording))();
  }
}

function mainScript() {
  const given = process.argv[1] ?? "";
  try {
    // `node test` runs test.js.
    return pathOf(require.resolve(given)) ?? "";
  } catch {
    return "";
  }
}

module.exports = { record };

//# sourceURL=proof-replay:record.cjs
