"use strict";
// Works out which source files some executed text came from, and whether it came from their present content.

const { dirname, resolve } = require("node:path");
const { readFile, hashOf } = require("../node/files.cjs");
const {
  isComponent,
  isCompiledComponent,
  isFromVueJest,
  pageMetaIn,
  withTrueColumns,
  isBeforeRewrites,
  withoutAddedRule,
} = require("./components.cjs");
const { Verbatim, Mapped } = require("./mappings.cjs");
const { sourcesOf, segmentsOf } = require("./source-map.cjs");
const { withoutBom } = require("./text.cjs");

// What Jest 29 and Vitest put before the first line. Their maps do not count it.
const WRAPPER = /^(\(\{"Object\.<anonymous>":function\([^)]*\)\{|'use strict';async \([^)]*\)=>\{\{)/;
// Up to version 7, Vite's server puts a directive before the first line, which follows the two of the function's head.
const EVALUATED_BY_VITE = /^\(async function anonymous\([^)]*\) \{\n("use strict";)/;
// Compilers disagree on whether these end a line.
const ODD_LINE_ENDING = /[\u2028\u2029]|\r(?!\n)/;
const MAP_COMMENT = "//# sourceMappingURL=";
const INSTRUMENTED = /\bvar coverageData\s*=\s*\{/;
const LONGEST_CHAIN = 4;

/**
 * @typedef {import("../spool/recording.cjs").Recording} Recording
 * @typedef {import("./mappings.cjs").Mapping} Mapping
 * @typedef {import("./source-map.cjs").MapSource} MapSource
 * @typedef {import("../node/files.cjs").FileOnDisk & {file: string, text: string}} ProjectFile
 */

/**
 * @param {Recording} recording
 * @param {string} file The project file that the text was loaded from.
 * @param {string} [compiled] What it runs as, if that is not the text on disk.
 * @returns {{text: string, mapping: Mapping} | undefined}
 */
function mappingOf(recording, file, compiled) {
  const loaded = read(recording, file);
  if (!loaded) return undefined;
  const text = compiled ?? loaded.bytes.toString();
  const pageMeta = isComponent(file) && pageMetaIn(text);
  if (pageMeta) return pageMeta === "code" ? { text, mapping: verbatim(loaded, 0, false, "page-meta") } : undefined;
  if (isComponent(file) && compiled !== undefined && !isCompiledComponent(text) && !text.includes(MAP_COMMENT))
    return undefined;
  const isInstrumented = INSTRUMENTED.test(text);
  const mapped = isInstrumented ? throughCounters(recording, loaded, text) : throughMap(recording, loaded, text, 0);
  if (mapped) return { text, mapping: mapped };
  // A template that has no expression may have no map, and needs none.
  if (isComponent(file) && isCompiledComponent(text) && !loaded.text.includes("<script")) {
    const input = { text: loaded.text, countsBom: false, mapping: verbatim(loaded, 0, true, undefined) };
    return { text, mapping: new Mapped(text, 0, () => [], [input]) };
  }
  const start = startOfSource(text, loaded);
  return { text, mapping: verbatim(loaded, Math.max(0, start), false, start < 0 ? "no-source-map" : undefined) };
}

/**
 * @param {Recording} recording
 * @param {ProjectFile} output
 * @param {string} text
 * @param {number} depth
 * @returns {Mapping | undefined}
 */
function throughMap(recording, output, text, depth) {
  const found = depth < LONGEST_CHAIN && mapOf(recording, output, text);
  if (!found) return undefined;
  /** @type {boolean | undefined} */
  let filledIn;
  const isFilledIn = () => (filledIn ??= text !== output.text && omitsItsSources(recording, output));
  const inputs = found.sources.map((source) => {
    const { url, content } = source;
    const input = findSource(recording, url, found.folder, output) ?? findBySuffix(recording, source, output);
    if (!input) return undefined;
    const problem =
      problemWith(recording, input, content, output) ??
      (input !== output && isFilledIn() ? problemWith(recording, input, undefined, output) : undefined);
    // A transform of a built file may carry the build's map along, or name the built file as its source.
    const onward = problem ? undefined : throughMap(recording, input, input.text, depth + 1);
    const countsBom = content?.startsWith("\ufeff") ?? false;
    return { text: input.text, countsBom, mapping: onward ?? verbatim(input, 0, true, problem) };
  });
  if (!inputs.some(Boolean)) return undefined;
  const readSegments = () =>
    isFromVueJest(output.file, text)
      ? withTrueColumns(segmentsOf(found.map), text, output.text)
      : afterDirective(segmentsOf(found.map), text);
  return new Mapped(text, WRAPPER.exec(text)?.[0].length ?? 0, readSegments, inputs);
}

/**
 * @param {import("./source-map.cjs").Segment[]} segments
 * @param {string} text
 */
function afterDirective(segments, text) {
  const shift = EVALUATED_BY_VITE.exec(text)?.[1].length;
  return shift ? segments.map((own) => (own.line === 2 ? { ...own, column: own.column + shift } : own)) : segments;
}

/**
 * Vite fills in what a build's map omits from today's files, which then say nothing of what was built.
 * @param {Recording} recording
 * @param {ProjectFile} built
 */
function omitsItsSources(recording, built) {
  const found = readMap(built.text, dirname(`${recording.root}/${built.file}`));
  return Boolean(found?.sources.some((source) => source.content === undefined));
}

/**
 * @param {Recording} recording
 * @param {ProjectFile} loaded
 * @param {string} text
 */
function throughCounters(recording, loaded, text) {
  if (INSTRUMENTED.test(loaded.text)) return undefined;
  const built = throughMap(recording, loaded, loaded.text, 1);
  const found = require("./istanbul.cjs").instrumentationOf(text, loaded.text, Boolean(built));
  if (!found) return undefined;
  const mapping = built ?? verbatim(loaded, 0, true, problemWith(recording, loaded, undefined, loaded));
  const readSegments = () => [
    ...segmentsBetweenCounters(recording, loaded, text, Boolean(built)).filter(found.isOwnCode),
    ...found.segments,
  ];
  const trusted = isFromVueJest(loaded.file, text)
    ? () => readSegments().filter(isBeforeRewrites(text, loaded.text))
    : readSegments;
  const mapped = new Mapped(text, 0, trusted, [{ text: loaded.text, countsBom: false, mapping }]);
  mapped.functionMarks = found.functionMarks;
  return mapped;
}

/**
 * Istanbul has no counter for `?.` and some other operands. Jest leaves a map of the rest, and nyc leaves none.
 * @param {Recording} recording
 * @param {ProjectFile} loaded
 * @param {string} text
 * @param {boolean} isBuilt
 * @returns {import("./source-map.cjs").Segment[]}
 */
function segmentsBetweenCounters(recording, loaded, text, isBuilt) {
  const found = !isBuilt && mapOf(recording, loaded, text);
  const isOwnMap = found && found.sources.length === 1 && withoutBom(found.sources[0].content ?? "") === loaded.text;
  const aligned = require("./alignment.cjs").alignedSegments(text, loaded.text);
  if (aligned || !isOwnMap || !text.slice(text.lastIndexOf(MAP_COMMENT)).includes("data:")) return aligned ?? [];
  const wrapper = WRAPPER.exec(text)?.[0].length ?? 0;
  return segmentsOf(found.map).map((own) => (own.line ? own : { ...own, column: own.column + wrapper }));
}

/**
 * @param {Recording} recording
 * @param {ProjectFile} output
 * @param {string} text
 */
function mapOf(recording, { file }, text) {
  const path = `${recording.root}/${file}`;
  if (!isFromVueJest(file, text)) return readMap(text, dirname(path));
  // The map in its text is that of one step on the way. Jest has the real one.
  const found = readMap(MAP_COMMENT + encodeURIComponent(recording.mapFiles?.get(path) ?? ""), dirname(path));
  return found && { ...found, folder: dirname(path) };
}

/**
 * @param {string} text
 * @param {string} folder
 */
function readMap(text, folder) {
  const comment = text.lastIndexOf(MAP_COMMENT);
  if (comment < 0) return undefined;
  const url = /^\S*/.exec(text.slice(comment + MAP_COMMENT.length))?.[0] ?? "";
  try {
    const path = url.startsWith("data:") ? undefined : resolve(folder, decodeURIComponent(url));
    const bytes = path ? readFile(path)?.bytes : Buffer.from(url.slice(url.indexOf(",") + 1), "base64");
    const map = JSON.parse(withoutBom(String(bytes)));
    return { map, sources: sourcesOf(map), folder: path ? dirname(path) : folder };
  } catch {
    return undefined;
  }
}

/**
 * @param {Recording} recording
 * @param {string} url
 * @param {string} folder
 * @param {ProjectFile} output
 */
function findSource(recording, url, folder, output) {
  const inBundle = /^webpack:\/\/[^/]*\/(.*)/.exec(url)?.[1];
  const candidates = inBundle
    ? [resolve(folder, "..", inBundle), resolve(recording.root, inBundle)]
    : [url.startsWith("file:") ? url : resolve(folder, url), `file://${resolve(folder, url)}`];
  for (const candidate of candidates) {
    const file = recording.projectPath(candidate);
    if (file) return file === output.file ? output : read(recording, file);
  }
  return undefined;
}

/**
 * A `sourceRoot` such as "/" or a web address leaves only the end of a source's path.
 * @param {Recording} recording
 * @param {MapSource} source
 * @param {ProjectFile} output
 */
function findBySuffix(recording, { name, content, hasRoot }, output) {
  if (!hasRoot || name.includes("node_modules/")) return undefined;
  const suffix = `/${name.replace(/^(\.{0,2}\/)+/, "")}`;
  const named = recording.plan.files.filter((file) => `/${file}`.endsWith(suffix));
  const inputs = named.flatMap((file) => (file === output.file ? output : (read(recording, file) ?? [])));
  const same = inputs.filter((input) => content !== undefined && input.text === withoutBom(content));
  const candidates = same.length ? same : inputs;
  // Of several, a build is that of the source in its own package, and then of the one that has its folders.
  const [best, second] = candidates
    .map((input) => ({ input, likeness: likenessOf(input.file.split("/"), output.file.split("/"), suffix) }))
    .sort((a, b) => b.likeness - a.likeness);
  return best && best.likeness !== second?.likeness ? best.input : undefined;
}

/**
 * @param {string[]} source The parts of a path.
 * @param {string[]} output
 * @param {string} suffix
 */
function likenessOf(source, output, suffix) {
  const shared = source.findIndex((part, index) => part !== output[index]);
  const foldersBetween = source.length - shared - suffix.split("/").length + 1;
  return shared < 0 ? Infinity : shared * 1000 - foldersBetween;
}

/**
 * @param {Recording} recording
 * @param {ProjectFile} input
 * @param {string | undefined} content What the map says that the source was.
 * @param {ProjectFile} output
 */
function problemWith(recording, input, content, output) {
  if (content !== undefined && ![withoutBom(content), withoutAddedRule(withoutBom(content))].includes(input.text)) {
    return input === output ? "no-source-map" : "stale-build";
  }
  // During the run, trust only ctime, which cannot be set back. Before it, a mere copy moves ctime.
  const changedAt = input.ctimeMs > recording.plan.since ? input.ctimeMs : input.mtimeMs;
  if (content === undefined && input !== output && changedAt > output.mtimeMs) return "stale-build";
  return ODD_LINE_ENDING.test(input.text) ? "line-separators" : undefined;
}

/**
 * Where the file's own text begins in what runs, or -1.
 * @param {string} text
 * @param {ProjectFile} loaded
 */
function startOfSource(text, loaded) {
  const start = WRAPPER.exec(text)?.[0].length ?? (text.startsWith("\ufeff") ? 1 : 0);
  if (text.startsWith(loaded.text, start)) return start;
  // Type stripping, and the removal of a #! line, blank text out and leave the rest in place.
  const mayBeBlanked = /\.[cm]?ts$/.test(loaded.file) ? Infinity : (/^#!.*/.exec(loaded.text)?.[0].length ?? 0);
  for (let index = 0; index < loaded.text.length; index++) {
    const character = text[start + index];
    if (character !== loaded.text[index] && !(index < mayBeBlanked && /^[\s;()/]$/.test(character))) return -1;
  }
  return start;
}

/**
 * @param {ProjectFile} input
 * @param {number} start
 * @param {boolean} mapped
 * @param {string | undefined} problem
 */
function verbatim({ file, bytes, text }, start, mapped, problem) {
  return new Verbatim({ file, hash: hashOf(bytes), mapped, problem }, start, text);
}

/**
 * @param {Recording} recording
 * @param {import("./mappings.cjs").SourceFile} source
 */
function isOnDisk(recording, { file, hash, problem }) {
  const onDisk = readFile(`${recording.root}/${file}`);
  return !problem && onDisk !== undefined && hashOf(onDisk.bytes) === hash;
}

/**
 * @param {Recording} recording
 * @param {string} file
 * @returns {ProjectFile | undefined}
 */
function read(recording, file) {
  const onDisk = readFile(`${recording.root}/${file}`);
  return onDisk && { ...onDisk, file, text: withoutBom(onDisk.bytes.toString()) };
}

module.exports = { mappingOf, isOnDisk };
