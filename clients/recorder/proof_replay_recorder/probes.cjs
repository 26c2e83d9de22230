"use strict";
// One-shot breakpoints on changed statements. V8's block coverage calls code run that never ran; these do not.

const { lastAtOrBefore } = require("./text.cjs");

// One hit settles a statement, and it is among the first few places.
const POINTS_PER_TARGET = 8;
// V8 lists at most this many places a call.
const PAGE = 1000;
// Past this many statements in a script, pausing at each would be felt.
const MANY_TARGETS = 30;
// Nearer stretches are asked about together.
const NEGLIGIBLE_GAP = 24;

/**
 * @typedef {import("./recording.cjs").Span} Span
 * @typedef {import("./scripts.cjs").Script} Script
 * @typedef {import("./mappings.cjs").SourceFile} SourceFile
 * @typedef {object} Point A place where V8 can stop.
 * @property {import("./scripts.cjs").Location} location
 * @property {string} file
 * @property {number} offset In the source.
 * @property {Target[]} targets
 * @property {string} [condition]
 * @property {string} [breakpointId]
 * @typedef {{points: Point[], source: SourceFile, hitNumber: number}} Target `hitNumber` is 0 until it is hit.
 */

class Probes {
  /** @type {Map<string, Point>} */
  #armed = new Map();
  /** @type {Target[]} */
  #targets = [];
  #hits = 0;
  /** @type {import("./conditions.cjs").Conditions | undefined} */
  #conditions;

  /**
   * @param {import("./recording.cjs").Recording} recording
   * @param {import("./inspector.cjs").Inspector} inspector
   * @param {(breakpointIds: string[]) => void} onReached For a hit that comes with no pause.
   */
  constructor(recording, inspector, onReached) {
    this.onReached = recording.guard(onReached);
    this.recording = recording;
    this.inspector = inspector;
  }

  /** A mark to pass to `rearm`. */
  get position() {
    return this.#hits;
  }

  get isEmpty() {
    return !this.#targets.length;
  }

  /**
   * @param {Script} script
   * @param {SourceFile} source
   * @param {Span[][] | "all"} wanted For each statement, the spans in which a hit shows that it ran.
   * @returns {number[]} The source offsets that are now probed.
   */
  place(script, source, wanted) {
    /** @type {Span[]} */
    const spans = wanted === "all" ? [[0, Infinity]] : wanted.flat();
    const points = this.#pointsIn(script, source, spans).sort((a, b) => a.offset - b.offset);
    const before = (/** @type {number} */ offset) => lastAtOrBefore(points, offset - 1, (point) => point.offset) + 1;
    const groups =
      wanted === "all"
        ? points.map((point) => [point])
        : wanted.map((own) => own.flatMap(([start, end]) => points.slice(before(start), before(end))));
    for (const group of groups) {
      const target = { points: group.slice(0, POINTS_PER_TARGET), source, hitNumber: 0 };
      this.#targets.push(target);
      for (const point of target.points) point.targets.push(target);
    }
    for (const point of groups.length > MANY_TARGETS ? points : []) {
      this.#conditions ??= new (require("./conditions.cjs").Conditions)();
      point.condition = this.#conditions.at(point.location, () => this.onReached([point.breakpointId ?? ""]));
    }
    for (const point of points) this.#update(point);
    return points.filter((point) => point.breakpointId).map((point) => point.offset);
  }

  /** @param {string[]} breakpointIds */
  onPause(breakpointIds) {
    for (const point of breakpointIds.map((id) => this.#armed.get(id))) {
      if (!point) continue;
      this.recording.write("hit", { file: point.file, offset: point.offset });
      this.#setHit(
        point.targets.filter((target) => !target.hitNumber),
        ++this.#hits,
      );
    }
  }

  /**
   * A hit names only the first test to get there, so probes go back after a failure and for each test file.
   * @param {number} position
   */
  rearm(position) {
    if (position === this.#hits) return;
    this.#setHit(
      this.#targets.filter((target) => target.hitNumber > position),
      0,
    );
  }

  /**
   * Once a file has been loaded anew, a hit in its old content would pass for one in the new.
   * @param {SourceFile} source
   */
  retireOlder({ file, hash }) {
    const isOlder = (/** @type {Target} */ target) => target.source.file === file && target.source.hash !== hash;
    this.#setHit(this.#targets.filter(isOlder), Infinity);
    this.#targets = this.#targets.filter((target) => !isOlder(target));
  }

  /** For when the debugger has been turned off, which removes every breakpoint. */
  forget() {
    this.#armed.clear();
    this.#targets = [];
  }

  /**
   * @param {Target[]} targets
   * @param {number} hitNumber
   */
  #setHit(targets, hitNumber) {
    for (const target of targets) target.hitNumber = hitNumber;
    for (const target of targets) target.points.forEach((point) => this.#update(point));
  }

  /** @param {Point} point */
  #update(point) {
    const isWanted = point.targets.some((target) => !target.hitNumber);
    if (isWanted && !point.breakpointId) {
      const { location, condition } = point;
      point.breakpointId = this.inspector.call("Debugger.setBreakpoint", { location, condition })?.breakpointId;
      if (point.breakpointId) this.#armed.set(point.breakpointId, point);
    } else if (!isWanted && point.breakpointId) {
      this.inspector.call("Debugger.removeBreakpoint", { breakpointId: point.breakpointId });
      this.#armed.delete(point.breakpointId);
      point.breakpointId = undefined;
    }
  }

  /**
   * V8 stops optimising every function that it is asked about, so it is asked about no more than is needed.
   * @param {Script} script
   * @param {SourceFile} source
   * @param {Span[]} spans
   */
  #pointsIn(script, source, spans) {
    /** @type {Map<number, Point>} */
    const points = new Map();
    for (const [from, to] of merged(merged(spans).flatMap((span) => script.mapping.toExecuted(source, span)))) {
      const end = script.locationOf(to);
      for (let next = from; next < to;) {
        const reply = this.inspector.call("Debugger.getPossibleBreakpoints", { start: script.locationOf(next), end });
        const locations = reply?.locations ?? [];
        for (const { type, ...location } of locations) {
          const executedOffset = script.offsetOf(location);
          // Every way out of a function may share one `return` place.
          const position = type === "return" ? undefined : script.mapping.toSource(executedOffset);
          if (position?.source !== source) continue;
          points.set(executedOffset, { location, file: source.file, offset: position.offset, targets: [] });
        }
        next = locations.length < PAGE ? to : script.offsetOf(locations.at(-1)) + 1;
      }
    }
    return [...points.values()];
  }
}

/** @param {Span[]} spans */
function merged(spans) {
  /** @type {Span[]} */
  const result = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start <= last[1] + NEGLIGIBLE_GAP) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

module.exports = { Probes };

//# sourceURL=proof-replay:probes.cjs
