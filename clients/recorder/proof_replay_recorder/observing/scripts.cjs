"use strict";
// The project's scripts that this thread has compiled.

const { mappingOf, isOnDisk } = require("../origins/origins.cjs");

const DIFFERS =
  "the server's text of it is not the one on disk: restart the server, or let the plugin that rewrites it make a source map";
const UNREAD = "it changed after the command had begun, so the browser ran it without probes: run the tests again";
const MINIFIED = "the browser ran it minified, where a source map can name the wrong code: test against the dev server";

/**
 * @typedef {import("../spool/recording.cjs").Recording} Recording
 * @typedef {import("../origins/mappings.cjs").Mapping} Mapping
 * @typedef {import("../origins/mappings.cjs").SourceFile} SourceFile
 * @typedef {object} Wanted A source file that needs probes.
 * @property {SourceFile} source
 * @property {import("../spool/recording.cjs").Span[][][] | undefined} units With none, the daemon has not seen this content.
 * @property {import("../components/regions.cjs").Outline} [outline] For a component.
 */

/** One text that a file runs as. */
class Script {
  /** @type {import("../probes/probed-text.cjs").ProbedText | undefined} */
  probed;
  /** @type {import("./load-points.cjs").LoadPoint[] | undefined} Set if its modules may be compiled and never run. */
  loadPoints;
  /** @type {string | undefined} Why it is to run without probes, and the cure. */
  obstacle;
  /** @type {string | undefined} Why a probe of its may miss a hit, and the cure. */
  doubt;
  isInBrowser = false;
  /** It stands for a file that a server has handed out with other content. */
  differs = false;
  /** That of the server which handed it to a browser, if that server does not also run it. */
  staticPort = 0;

  /**
   * @param {Recording} recording
   * @param {string} file
   * @param {string} text
   * @param {Mapping} mapping
   * @param {Wanted[]} wanted
   */
  constructor(recording, file, text, mapping, wanted) {
    this.recording = recording;
    this.file = file;
    this.text = text;
    this.mapping = mapping;
    this.wanted = wanted;
  }

  reportLoad(recording = this.recording) {
    const { file, mapping, loadPoints, isInBrowser, differs, staticPort } = this;
    const awaited = loadPoints && [...new Set(loadPoints.map((point) => point.file))];
    const fromServer = isInBrowser ? { isInBrowser, differs, staticPort } : {};
    recording.write("script", { file, sources: mapping.sources, awaited, ...fromServer });
  }

  /** @param {string} obstacle Why it runs without probes, and the cure. */
  reportObstacle(obstacle, recording = this.recording) {
    for (const { source } of this.wanted) recording.write("probes", { file: source.file, offsets: [], obstacle });
  }

  /** @param {import("../probes/placement.cjs").Placement} placement */
  withLoadProbes(placement) {
    return this.loadPoints ? require("./load-points.cjs").withLoadProbes(placement, this.loadPoints) : placement;
  }
}

class Scripts {
  /** @type {Map<string, Script[]>} The latest first. */
  #byFile = new Map();
  /** @type {Map<string, Script>} */
  #byId = new Map();
  /** @type {Set<string>} */
  #unplanned = new Set();
  /** @type {Set<string>} */
  #testFiles = new Set();
  /** @type {import("./served-origins.cjs").ServedOrigins | undefined} */
  #servedOrigins;

  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
  }

  /** @param {string} file It is left alone, unless the daemon asks for probes in it. */
  noteTestFile(file) {
    this.#testFiles.add(file);
  }

  /**
   * @param {string} file
   * @param {string} [text] What it runs as, if that is not the text on disk.
   */
  find(file, text) {
    const versions = this.#byFile.get(file) ?? [];
    const isCurrent = (/** @type {Script} */ known) =>
      known.text === text && known.mapping.sources.every((source) => isOnDisk(this.recording, source));
    const script = versions.find(isCurrent) ?? this.#read(file, text);
    if (script) this.#byFile.set(file, [script, ...versions.filter((other) => other.text !== script.text)]);
    return script;
  }

  /**
   * For a text with no file of its own: one that a browser has fetched, or a module that a bundle gives to `eval`.
   * @param {string} url
   * @param {string} text
   * @param {any} [map] By default, the one in the text.
   * @returns {{scripts: Script[], isUnderstood: boolean}}
   */
  served(url, text, map) {
    const { inlineMapOf } = require("./served-origins.cjs");
    const { loadPointsIn, isMinified, isOnlyStub } = require("./load-points.cjs");
    if (isOnlyStub(text)) return { scripts: [], isUnderstood: true };
    const { mapping, differing, isUnderstood } = this.#origins.of(url, text, map ?? inlineMapOf(text));
    const scripts = differing.flatMap((file) => this.#differing(file) ?? []);
    const script = mapping && this.#script(mapping.sources.at(-1)?.file ?? "", text, mapping);
    if (!script) return { scripts, isUnderstood };
    script.loadPoints ??= loadPointsIn(script);
    if (isMinified(script)) script.obstacle = MINIFIED;
    return { scripts: [script, ...scripts], isUnderstood };
  }

  /**
   * For a script of Vite's dev server whose text was not read. It proves nothing, since only its address names the file.
   * @param {string} url
   */
  unread(url) {
    const mapping = this.#origins.byAddress(url);
    if (!mapping) return undefined;
    const script = this.#script(mapping.sources[0].file, mapping.text, mapping);
    const loadPoints = script.wanted.map(({ source }) => ({ file: source.file, at: 0 }));
    return Object.assign(script, { isInBrowser: true, obstacle: UNREAD, loadPoints });
  }

  /** @param {string} url */
  latest(url) {
    return this.#byFile.get(this.recording.projectPath(url) ?? "")?.[0];
  }

  /**
   * The script that V8's coverage speaks of. One file may have run as several texts, which their lengths tell apart.
   * @param {import("node:inspector").Profiler.ScriptCoverage} covered
   */
  covered({ scriptId, url, functions }) {
    const versions = this.#byFile.get(this.recording.projectPath(url) ?? "");
    if (!versions) return undefined;
    const length = functions[0]?.ranges[0].endOffset;
    const fitting = versions.find((version) => (version.probed ?? version).text.length === length);
    const script = this.#byId.get(scriptId) ?? fitting ?? versions[0];
    this.#byId.set(scriptId, script);
    return script;
  }

  get #origins() {
    return (this.#servedOrigins ??= new (require("./served-origins.cjs").ServedOrigins)(this.recording));
  }

  /**
   * @param {string} file
   * @param {string | undefined} text
   */
  #read(file, text) {
    const found = mappingOf(this.recording, file, text);
    return found && this.#script(file, found.text, found.mapping);
  }

  /**
   * @param {string} file
   * @param {string} text
   * @param {Mapping} mapping
   */
  #script(file, text, mapping) {
    const chunk =
      mapping.isCompiled && text.includes("__turbopack_context__") ? require("./load-points.cjs") : undefined;
    if (mapping.isCompiled) chunk?.dropStubs(mapping);
    const wanted = mapping.sources.flatMap((source) => this.#wanted(source) ?? []);
    const script = new Script(this.recording, file, text, mapping, wanted);
    script.loadPoints = chunk?.loadPointsIn(script);
    return script;
  }

  /** @param {string} file */
  #differing(file) {
    const script = this.#read(file, undefined);
    const loadPoints = script?.mapping.sources.map((source) => ({ file: source.file, at: 0 }));
    return script && Object.assign(script, { differs: true, obstacle: DIFFERS, loadPoints });
  }

  /**
   * @param {SourceFile} source
   * @returns {Wanted | undefined}
   */
  #wanted(source) {
    const { file, hash, problem } = source;
    if (problem || this.recording.plan.isUnchanged(file, hash)) return undefined;
    const units = this.recording.plan.unitsOf(file, hash);
    if (units) return { source, units, outline: this.recording.plan.outlineOf(file) };
    if (this.#unplanned.has(hash)) return this.#testFiles.has(file) ? undefined : { source, units: undefined };
    // In watch mode, the daemon writes a new plan after each edit.
    this.#unplanned.add(hash);
    this.recording.reloadPlan();
    return this.#wanted(source);
  }
}

module.exports = { Script, Scripts };
