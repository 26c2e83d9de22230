"use strict";
// A challenge starts a trial's runner while the trial before it still runs. None of the project's code may run then.

const { readFile } = require("../node/files.cjs");

// A runner reads these as it starts, and would have little time to gain if it had to wait here.
const CONFIG = /(^|\/)(\.\w+rc|[\w.-]+\.config)\.[cm]?[jt]s$/;
const POLL_MILLISECONDS = 3;
const { wait } = Atomics;
let hasTurn = false;

/**
 * Blocks this thread for as long as the recording has a file `hold`.
 * @param {import("./recording.cjs").Recording} recording
 * @param {string} file The script or test file that is about to run.
 */
function awaitTurn(recording, file) {
  if (hasTurn || CONFIG.test(file)) return;
  hasTurn = true;
  while (readFile(`${recording.directory}/hold`)) {
    wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MILLISECONDS);
    recording.reloadPlan();
  }
}

module.exports = { awaitTurn };
