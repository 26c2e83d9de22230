"use strict";
// Loaded into every Node process of a recorded command, through NODE_OPTIONS.
// Each file here ends with a sourceURL that is no file URL, which keeps it out of the user's coverage reports.

const directory = process.env.PROOF_REPLAY_RECORDING;
if (directory) {
  try {
    require("./record.cjs").record(directory);
  } catch {
    // The recording is over, or this Node is too old. The user's program runs either way.
  }
}

//# sourceURL=proof-replay:preload.cjs
