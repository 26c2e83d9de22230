"use strict";
// The system's clocks, for Bun. Its own hrtime starts anew in each process, and a test's fake timers move that and Date.

const { dlopen } = require(/** @type {string} */ ("bun:ffi"));
const { C_LIBRARIES, NODES_CLOCK } = require("./platform.cjs");

const REALTIME = 0;
const SIGNATURES = { clock_gettime: { args: ["i32", "ptr"], returns: "i32" } };
const time = new BigInt64Array(2);
const library = openLibc();

/** @returns {any} */
function openLibc([name, ...others] = C_LIBRARIES) {
  try {
    return dlopen(name, SIGNATURES);
  } catch (error) {
    if (!others.length) throw error;
    return openLibc(others);
  }
}

/**
 * @param {number} clock
 * @returns {[number, number]} Seconds and nanoseconds.
 */
function read(clock) {
  library.symbols.clock_gettime(clock, time);
  return [Number(time[0]), Number(time[1])];
}

function wallClock() {
  const [seconds, nanoseconds] = read(REALTIME);
  return seconds * 1e3 + Math.floor(nanoseconds / 1e6);
}

module.exports = { hrtime: () => read(NODES_CLOCK), wallClock };
