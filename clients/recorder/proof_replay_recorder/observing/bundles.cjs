"use strict";
// The development bundles of Turbopack and webpack. They hold each module as a function, which may never be called.

const NEXT_OUTPUT = /(^|\/)\.next[^/]*\//;
const TURBOPACK_MODULE = /"(\[\w+\]\/[^"\n]*)",\s*\(+__turbopack_context__[^)\n]*\)\s*=>\s*\{(\s*"use strict";)?/g;
const OWN_TURBOPACK_MODULE = /^\[project\]\/(?!(.*\/)?node_modules\/)/;
// With `devtool: "eval-source-map"`, each module is one string on a line of its own.
const EVALUATED = /^(eval\((?:__webpack_require__\.ts\()?)(".*")\)?\);$/gm;
const EVALUATED_NAME = /sourceURL=(webpack-internal:[^\n]*?)\\n\}?"$/;
const ASYNC_MODULE = /__(turbopack_context|webpack_require)__\.a\(/;
const BANNER_LENGTH = 1000;
// Next puts this in place of a file of server actions, and maps it to their names.
const ACTION_STUB =
  /\bcreateServerReference\b[^]*__next_internal_action_entry|__next_internal_action_entry[^]*\bcreateServerReference\b/;

/** @param {string} file */
function isNextDevOutput(file) {
  return NEXT_OUTPUT.test(file) && process.env.NODE_ENV === "development";
}

/**
 * @param {string} text
 * @returns {{start: number, end: number, isOwn: boolean}[]} Each begins where a statement may be put.
 */
function turbopackModules(text) {
  const heads = text.includes("__turbopack_context__") ? [...text.matchAll(TURBOPACK_MODULE)] : [];
  return heads.map((head, index) => ({
    start: head.index + head[0].length,
    end: heads[index + 1]?.index ?? text.length,
    isOwn: OWN_TURBOPACK_MODULE.test(head[1]),
  }));
}

/**
 * A chunk of dependencies has a large map, which need not be read.
 * @param {string} text
 */
function hasNoOwnModule(text) {
  const modules = turbopackModules(text);
  return modules.length > 0 && !modules.some((module) => module.isOwn);
}

/**
 * Of Next's output, only this is a chunk that may hold the project's code.
 * @param {string} text
 */
function hasOwnModule(text) {
  return text.includes("__turbopack_context__") && text.includes('"[project]/') && !hasNoOwnModule(text);
}

/** @param {string} code Of one module. */
function isStub(code) {
  return code.includes("__next_internal_action_entry") && ACTION_STUB.test(code);
}

/**
 * The stack does not show that such a module is still loading, once it has waited for something.
 * @param {string} text
 */
function hasAsyncModule(text) {
  return ASYNC_MODULE.test(text);
}

/** A bundle of webpack's, whose modules are strings for `eval`. */
class EvaluatedModules {
  /** @type {{end: number, growth: number}[]} For each probed string, its end in the new text and the growth so far. */
  #grown = [];

  /** @param {string} text */
  static areIn(text) {
    return text.slice(0, BANNER_LENGTH).includes('An "eval-source-map" devtool has been used');
  }

  /** @param {string} original */
  constructor(original) {
    this.text = this.original = original;
  }

  /**
   * @param {(name: string, code: string) => string | undefined} probe Gives the code to run instead.
   * @returns {this | undefined} Undefined if no module has changed.
   */
  withProbes(probe) {
    let growth = 0;
    this.text = this.original.replace(EVALUATED, (line, call, literal, start) => {
      const name = EVALUATED_NAME.exec(literal.slice(literal.lastIndexOf("sourceURL=")))?.[1];
      const probed = name && !name.includes("/node_modules/") && probe(name, JSON.parse(literal));
      if (!probed) return line;
      const replaced = call + JSON.stringify(probed) + line.slice(call.length + literal.length);
      growth += replaced.length - line.length;
      this.#grown.push({ end: start + line.length + growth, growth });
      return replaced;
    });
    return this.#grown.length ? this : undefined;
  }

  /** @param {number} offset Outside the strings. */
  toOriginal(offset) {
    return offset - (this.#grown.findLast(({ end }) => end <= offset)?.growth ?? 0);
  }
}

module.exports = {
  EvaluatedModules,
  isNextDevOutput,
  turbopackModules,
  hasOwnModule,
  hasNoOwnModule,
  isStub,
  hasAsyncModule,
};
