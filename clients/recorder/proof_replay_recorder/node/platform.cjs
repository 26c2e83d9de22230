"use strict";
// All that the recorder does differently on Linux and on macOS, which has no /proc. Only Bun and Deno need any of it.

const { readFileSync } = require("node:fs");

const IS_MAC = process.platform === "darwin";
// Counted from the field that follows the program's name in /proc/PID/stat.
const START_TIME_FIELD = 19;
// The names of the C library, and the number of the clock behind Node's hrtime.
const C_LIBRARIES = IS_MAC
  ? ["libSystem.B.dylib"]
  : ["libc.so.6", `libc.musl-${process.arch === "arm64" ? "aarch64" : "x86_64"}.so.1`];
const NODES_CLOCK = IS_MAC ? 4 : 1;

/**
 * @param {string} field
 * @param {number} pid
 */
function askPs(field, pid) {
  const words = ["-ww", "-o", `${field}=`, "-p", String(pid)];
  // A test may have changed the time zone, in which a start time is given.
  const env = { TZ: "UTC", LC_ALL: "en_US.UTF-8" };
  return require("node:child_process").execFileSync("/bin/ps", words, { encoding: "utf8", env }).trim();
}

/** @returns {string[]} The words after the program's name. On macOS, a word with a space in it comes as two. */
function commandLine() {
  if (!IS_MAC) return readFileSync("/proc/self/cmdline", "utf8").split("\0").slice(1, -1);
  const line = askPs("args", process.pid);
  return (line.startsWith(process.argv0) ? line.slice(process.argv0.length) : line).split(" ").slice(1);
}

/**
 * With the pid, it names one process for good.
 * @param {number} pid
 */
function startTimeOf(pid) {
  if (IS_MAC) return askPs("lstart", pid).replace(/\W/g, "");
  const status = readFileSync(`/proc/${pid}/stat`, "utf8");
  return status.slice(status.lastIndexOf(") ") + 2).split(" ")[START_TIME_FIELD];
}

/**
 * True also where that cannot be told, as on macOS.
 * @param {number} port
 */
function mayBeListenedTo(port) {
  if (IS_MAC) return true;
  const listening = new RegExp(`:${port.toString(16).toUpperCase().padStart(4, "0")} 0+:0000 0A `);
  return ["tcp", "tcp6"].some((table) => {
    try {
      return listening.test(readFileSync(`/proc/net/${table}`, "latin1"));
    } catch (/** @type {any} */ error) {
      // Either the system has no IPv6, or Deno's permissions keep it from telling.
      return error.code !== "ENOENT";
    }
  });
}

module.exports = { C_LIBRARIES, NODES_CLOCK, commandLine, startTimeOf, mayBeListenedTo };
