"use strict";
// Translates offsets between executed text and the project's source files.

const { lineStarts, lastAtOrBefore } = require("./text.cjs");

// V8 stops here, but some compilers map only what follows: a class field made into an assignment, and curried arrows.
const OPENING = /(?<=^\s*)(this\.[\w$#]+ = |_defineProperty\(this, "[^"]*", )$|(?<==> )\($/;
const LONGEST_OPENING = 200;

/**
 * @typedef {import("./recording.cjs").Span} Span
 * @typedef {object} SourceFile
 * @property {string} file
 * @property {string} hash
 * @property {boolean} mapped
 * @property {string} [problem]
 * @typedef {{source: SourceFile, offset: number}} Position
 * @typedef {Verbatim | Mapped} Mapping
 */

/** The source itself is what runs, perhaps behind a wrapper. */
class Verbatim {
  /**
   * @param {SourceFile} source
   * @param {number} start Where the source begins in the executed text.
   * @param {number} length
   */
  constructor(source, start, length) {
    this.sources = [source];
    this.start = start;
    this.length = length;
  }

  /**
   * @param {number} offset
   * @returns {Position | undefined}
   */
  toSource(offset) {
    const inside = offset >= this.start && offset < this.start + this.length;
    return inside ? { source: this.sources[0], offset: offset - this.start } : undefined;
  }

  /**
   * @param {SourceFile} source
   * @param {Span} span
   * @returns {Span[]}
   */
  toExecuted(source, [start, end]) {
    return source === this.sources[0] ? [[start + this.start, Math.min(end, this.length) + this.start]] : [];
  }
}

/**
 * One of a map's sources. If that is compiler output too, its own mapping leads on.
 * @typedef {{text: string, countsBom: boolean, mapping: Mapping}} Input
 * @typedef {{start: number, end: number, input: Input | undefined, offset: number}} Piece
 */

/** The executed text is compiler output with a source map. */
class Mapped {
  /** @type {Piece[] | undefined} */
  #pieces;
  /** @type {Map<Input, Piece[]>} */
  #byInput = new Map();
  /** @type {number[] | undefined} Set where functions cannot be found by their own offsets. */
  functionMarks;

  /**
   * @param {string} text
   * @param {number} wrapper The length of what a runner put before the first line, unknown to the map.
   * @param {() => import("./source-map.cjs").Segment[]} readSegments
   * @param {(Input | undefined)[]} inputs
   */
  constructor(text, wrapper, readSegments, inputs) {
    this.text = text;
    this.wrapper = wrapper;
    this.readSegments = readSegments;
    this.inputs = inputs;
    /** @type {SourceFile[]} */
    this.sources = inputs.flatMap((input) => input?.mapping.sources ?? []);
  }

  /** Decoded on first use, and in the order of the executed text. */
  get pieces() {
    if (this.#pieces) return this.#pieces;
    const lines = lineStarts(this.text);
    const inputLines = this.inputs.map((input) => (input ? lineStarts(input.text) : []));
    /** @type {Piece[]} */
    const pieces = [];
    for (const { line, column, source, sourceLine, sourceColumn } of this.readSegments()) {
      const input = this.inputs[source];
      const lineStart = inputLines[source]?.[sourceLine];
      const start = lines[line] + column + (line === 0 ? this.wrapper : 0);
      const offset = lineStart + Math.max(0, sourceColumn - (sourceLine === 0 && input?.countsBom ? 1 : 0));
      const end = lines[line + 1] ?? this.text.length;
      if (!(start < end)) continue;
      const opening = start - lines[line] <= LONGEST_OPENING ? this.#openingOf(lines[line], start) : start;
      while ((pieces.at(-1)?.start ?? -1) >= opening && opening < start) pieces.pop();
      pieces.push({ start: opening, end, input: lineStart === undefined ? undefined : input, offset });
    }
    pieces.sort((a, b) => a.start - b.start);
    pieces.forEach((piece, index) => (piece.end = Math.min(piece.end, pieces[index + 1]?.start ?? Infinity)));
    return (this.#pieces = pieces);
  }

  /**
   * @param {number} offset
   * @param {boolean} [roughly] Take the nearest mapping before it, whatever lies between.
   * @returns {Position | undefined}
   */
  toSource(offset, roughly = false) {
    const piece = this.pieces[lastAtOrBefore(this.pieces, offset, (candidate) => candidate.start)];
    // A helper that the compiler put after a statement has no mapping, and must not pass for that statement.
    if (!piece || (!roughly && (offset >= piece.end || /[;}]/.test(this.text.slice(piece.start, offset))))) {
      return undefined;
    }
    return piece.input?.mapping.toSource(piece.offset, roughly);
  }

  /**
   * @param {SourceFile} source
   * @param {Span} span
   * @returns {Span[]} In the order of the source.
   */
  toExecuted(source, span) {
    return this.inputs.flatMap((input) => {
      if (!input?.mapping.sources.includes(source)) return [];
      const pieces = this.#piecesOf(input);
      const before = (/** @type {number} */ offset) => lastAtOrBefore(pieces, offset - 1, (piece) => piece.offset) + 1;
      return input.mapping
        .toExecuted(source, span)
        .flatMap(([start, end]) => pieces.slice(before(start), before(end)))
        .map((piece) => /** @type {Span} */ ([piece.start, piece.end]));
    });
  }

  /**
   * @param {number} lineStart
   * @param {number} start Of a piece.
   */
  #openingOf(lineStart, start) {
    const mayHaveOne = this.text[start - 1] === "(" || "=,".includes(this.text[start - 2]);
    return start - ((mayHaveOne && OPENING.exec(this.text.slice(lineStart, start))?.[0].length) || 0);
  }

  /** @param {Input} input */
  #piecesOf(input) {
    let pieces = this.#byInput.get(input);
    if (!pieces) {
      pieces = this.pieces.filter((piece) => piece.input === input && piece.start < piece.end);
      this.#byInput.set(
        input,
        pieces.sort((a, b) => a.offset - b.offset),
      );
    }
    return pieces;
  }
}

module.exports = { Verbatim, Mapped };

//# sourceURL=proof-replay:mappings.cjs
