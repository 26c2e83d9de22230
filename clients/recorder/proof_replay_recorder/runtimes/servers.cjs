"use strict";
// Notes which local servers Bun or Deno fetches from, and which it is. The project's code may run in one that nobody records.

const { mayBeListenedTo } = require("../node/platform.cjs");
const { standIn } = require("./stand-ins.cjs");

const LOOPBACK = /^https?:\/\/(?:localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\]):(\d+)/;

const { apply } = Reflect;

/**
 * @param {import("../spool/recording.cjs").Recording} recording
 * @param {object} runtime The global `Bun` or `Deno`.
 */
function followServers(recording, runtime) {
  /** @type {Set<number>} */
  const known = new Set();
  /**
   * @param {"served" | "called"} type
   * @param {number} port
   */
  const note = (type, port) => {
    if (!port || known.has(port)) return;
    known.add(port);
    recording.write(type, { port });
  };
  const noteCall = recording.guard((/** @type {any} */ input) => {
    const port = Number(LOOPBACK.exec(input instanceof Request ? input.url : String(input))?.[1]);
    // To wait for the answer would be to handle the promise, and so to hide a rejection that nothing else handles.
    if (port && !known.has(port) && mayBeListenedTo(port)) note("called", port);
  });
  standIn(globalThis, "fetch", () => ({
    apply(target, receiver, args) {
      noteCall(args[0]);
      return apply(target, receiver, args);
    },
  }));
  standIn(runtime, "serve", () => ({
    apply(target, receiver, args) {
      /** @type {any} */
      const server = apply(target, receiver, args);
      note("served", server.port ?? server.addr?.port);
      return server;
    },
  }));
}

module.exports = { followServers };
