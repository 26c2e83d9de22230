"use strict";
// What Vite runs on the server, as it does for SvelteKit. It compiles each module with the constructor of async functions.
// A hook on that constructor would change what `import()` resolves against, so the hook goes into Vite's own text.

const VITES_OWN = "vite/dist/node/";
const EVALUATION = /(?<=new )AsyncFunction(?=\(\s*ssrModuleExportsKey)/g;
const HOOK = "proof-replay.vite";
// The name is as long as the one that it replaces, so no column of Vite's moves.
const STAND_IN = "$syncFunction";
const DEFINITION = `
function ${STAND_IN}(...args) {
  return new AsyncFunction(...(process[Symbol.for("${HOOK}")]?.(args) ?? args));
}`;
const NAME_COMMENT = "//# sourceURL=";
const TAIL = "\n})";

/** @param {string} url */
function isVitesOwn(url) {
  return url.includes(VITES_OWN);
}

/**
 * @param {import("../observing/observer.cjs").Observer} observer
 * @param {string} text Of one of Vite's own modules.
 * @returns {string} The text to compile instead.
 */
function withEvaluationWatched(observer, text) {
  const watched = text.replace(EVALUATION, () => STAND_IN);
  if (watched === text) return text;
  const value = observer.recording.guard((/** @type {string[]} */ args) => withProbes(observer, args));
  Object.defineProperty(process, Symbol.for(HOOK), { value, configurable: true });
  observer.recording.write("vite-watched", {});
  return watched + DEFINITION;
}

/**
 * @param {import("../observing/observer.cjs").Observer} observer
 * @param {string[]} args The names of the parameters, and then the body.
 */
function withProbes(observer, args) {
  const [parameters, body] = [args.slice(0, -1), args[args.length - 1]];
  const comment = body.lastIndexOf(NAME_COMMENT);
  if (comment < 0) return args;
  const [name] = body.slice(comment + NAME_COMMENT.length).split("\n", 1);
  // V8's offsets, and the lines of Vite's source map, count what the language puts around the body.
  const head = `(async function anonymous(${parameters.join()}\n) {\n`;
  const probed = observer.beforeEvaluating(name, name.replaceAll("%20", " "), head + body + TAIL);
  return [...parameters, probed.slice(head.length, -TAIL.length)];
}

module.exports = { isVitesOwn, withEvaluationWatched };
