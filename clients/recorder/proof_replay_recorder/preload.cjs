"use strict";
// Loaded into every Node process of a recorded command, through NODE_OPTIONS.

const directory = process.env.PROOF_REPLAY_RECORDING;
if (directory) {
  try {
    require("./record.cjs").record(directory);
  } catch {
    // The recording is over, or this Node is too old. The user's program runs either way.
  }
}
