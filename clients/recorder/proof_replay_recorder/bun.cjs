"use strict";
// The way into Bun. It is evaluated, and gives a function: whatever Bun loads as a module is in the user's coverage report.

(function (/** @type {NodeJS.Require} */ require, /** @type {string} */ ownPath) {
  const { env } = process;
  const { readFileSync } = require("node:fs");
  if (!env.PROOF_REPLAY_RECORDING && env.PROOF_REPLAY_RECORD === "0") return;

  const { runInThisContext } = require("node:vm");
  const folder = ownPath.slice(0, ownPath.lastIndexOf("/"));
  /** @type {Record<string, {exports: any}>} */
  const loaded = {};
  /** @param {string} name */
  const load = (name) => {
    if (loaded[name]) return loaded[name].exports;
    const module = (loaded[name] = { exports: {} });
    const path = `${folder}/${name}`;
    const source = `(function (exports, module, require, __filename, __dirname) {${readFileSync(path, "utf8")}\n})`;
    const ownRequire = (/** @type {string} */ id) => (id === "./files.cjs" ? load("node/files.cjs") : require(id));
    const run = runInThisContext(source, { filename: `proof-replay:${name}` });
    run(module.exports, module, Object.assign(ownRequire, { cache: require.cache }), path, `${folder}/node`);
    return module.exports;
  };
  if (!env.PROOF_REPLAY_RECORDING && !load("node/platform.cjs").commandLine().includes("test")) return;
  load("node/own-modules.cjs").loadOwn("runtimes/bun-wiring.cjs").enterBun();
});
