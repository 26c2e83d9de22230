"use strict";
// File access that a test's mocks and spies cannot see: the functions are taken before any test runs.

const { openSync, readSync, fstatSync, closeSync, realpathSync } = require("node:fs");
const { fileURLToPath } = require("node:url");

const realPath = realpathSync.native;

/** @typedef {{bytes: Buffer, mtimeMs: number, ctimeMs: number}} FileOnDisk */

/**
 * @param {string} path
 * @returns {FileOnDisk | undefined}
 */
function readFile(path) {
  let descriptor;
  try {
    descriptor = openSync(path, "r");
    const { size, mtimeMs, ctimeMs } = fstatSync(descriptor);
    const bytes = Buffer.allocUnsafe(size);
    return { bytes: bytes.subarray(0, readSync(descriptor, bytes, 0, size, 0)), mtimeMs, ctimeMs };
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/**
 * The real path behind a script's URL or path, if it names a file.
 * @param {string} url
 * @returns {string | undefined}
 */
function pathOf(url) {
  if (!url.startsWith("/") && !url.startsWith("file:")) return undefined;
  try {
    return realPath(url.startsWith("/") ? url : fileURLToPath(url));
  } catch {
    const query = url.indexOf("?");
    return query < 0 ? undefined : pathOf(url.slice(0, query));
  }
}

module.exports = { readFile, pathOf };

//# sourceURL=proof-replay:files.cjs
