"use strict";
// Notes which local servers a process talks to, and which it is. The project's code may run in one that nobody records.

const { subscribe } = require("node:diagnostics_channel");
const { callSites } = require("../node/hooks.cjs");

const LOOPBACK = /^(\[?::1\]?|(::ffff:)?127(\.\d+){3}|0\.0\.0\.0|(.+\.)?localhost)$/;
// The functions of Turbopack, webpack, Vite and vite-node that run a module.
const LOADS_A_MODULE = /instantiateModule|module evaluation|__webpack_require__|^run(Inlined)?Module$/;
const REMOTE_BROWSER = "it may have run in a browser that Playwright connected to: let the tests launch Chromium";

/** @param {string | undefined} host A name or an address. */
const isLoopback = (host) => LOOPBACK.test(host ?? "");

/** @param {import("../spool/recording.cjs").Recording} recording */
function followServers(recording) {
  /** @type {Set<number>} */
  const known = new Set();
  /**
   * @param {"served" | "called"} type
   * @param {number | undefined} port
   */
  const note = (type, port) => {
    if (!port || known.has(port)) return;
    known.add(port);
    recording.write(type, { port });
  };
  const noteCall = (/** @type {any} */ socket) => {
    // The sockets that nock and MSW make up have an address, but no handle.
    if (socket?._handle && isLoopback(socket.remoteAddress)) note("called", socket.remotePort);
  };
  // A call counts only once it is answered. By then a server in this thread has been noted, and needs no second record.
  const sockets = new WeakMap();
  /** @type {Record<string, (message: any) => void>} */
  const listeners = {
    "net.server.socket": ({ socket }) => note("served", socket.localPort),
    "http.client.request.start": ({ request }) => {
      const isPlaywrights = request.getHeader("upgrade") && /^Playwright\//.test(request.getHeader("user-agent"));
      if (isPlaywrights) recording.write("blind", { reason: REMOTE_BROWSER });
    },
    "http.client.response.finish": ({ response }) => noteCall(response.socket),
    "undici:request:headers": ({ request }) => noteCall(sockets.get(request)),
    "undici:client:sendHeaders": ({ request, socket }) => sockets.set(request, socket),
  };
  for (const [name, listener] of Object.entries(listeners)) subscribe(name, recording.guard(listener));
}

/** A server may load a module only once it is asked for something. That is still its start, and not the request's work. */
function isModuleLoading() {
  return callSites().some(
    (site) =>
      LOADS_A_MODULE.test(site.getFunctionName() ?? "") || site.getFileName()?.startsWith("node:internal/modules/"),
  );
}

module.exports = { followServers, isLoopback, isModuleLoading };
