"use strict";
// What Node's ES module loader compiles. Its translators get the text after every loader, and after type stripping.

const { isVitesOwn, withEvaluationWatched } = require("./vite-modules.cjs");

/**
 * @param {import("../observing/observer.cjs").Observer} observer
 * @param {import("./internals.cjs").Internals} internals
 */
function watchEsModules(observer, internals) {
  const patch = observer.recording.guard((/** @type {any} */ { translators }) => {
    for (const format of ["module", "commonjs", "require-commonjs"]) {
      const translate = translators.get(format);
      if (translate) translators.set(format, withProbes(observer, translate, format));
    }
  });
  internals.whenLoaded("internal/modules/esm/translators", patch);
}

/**
 * @param {import("../observing/observer.cjs").Observer} observer
 * @param {Function} translate
 * @param {string} format
 */
function withProbes(observer, translate, format) {
  // Newer versions of Node pass the source inside an object.
  const adjust = observer.recording.guard((/** @type {string} */ url, /** @type {any} */ given) => {
    const isContext = typeof given === "object" && given !== null && "source" in given;
    const source = isContext ? given.source : given;
    // With no source, Node leaves the file to its CommonJS loader.
    const isCompiledHere = source && !(format === "commonjs" && given.shouldBeReloadedByCJSLoader);
    const isOwn = isCompiledHere && observer.recording.projectPath(url);
    if (!isOwn && !(isCompiledHere && isVitesOwn(url))) return undefined;
    const text = typeof source === "string" ? source : new TextDecoder().decode(source);
    const goal = format === "module" ? "module" : "commonjs";
    const probed = isOwn ? observer.beforeCompile(url, text, goal) : withEvaluationWatched(observer, text);
    return isContext ? Object.assign(given, { source: probed }) : probed;
  });
  /** @this {unknown} */
  return function (/** @type {string} */ url, /** @type {unknown} */ given, /** @type {unknown[]} */ ...rest) {
    return Reflect.apply(translate, this, [url, adjust(url, given) ?? given, ...rest]);
  };
}

module.exports = { watchEsModules };
