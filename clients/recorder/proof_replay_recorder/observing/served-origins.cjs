"use strict";
// Works out which of the project's files are behind a text that has an address, and no file of its own.
// An address only suggests a file. What ties the two is that the text, or its map, holds the file's present content.

const { posix } = require("node:path");
const { readFile, hashOf } = require("../node/files.cjs");
const { isComponent, isCompiledComponent, pageMetaIn, withoutAddedRule } = require("../origins/components.cjs");
const { Mapped, Verbatim } = require("../origins/mappings.cjs");
const { mappingOf } = require("../origins/origins.cjs");
const { sourcesOf, segmentsOf } = require("../origins/source-map.cjs");
const { withoutBom } = require("../origins/text.cjs");
const { isRewritten, realigned, segmentsOfRewritten } = require("./vite-rewrites.cjs");

const MAP_COMMENT = "//# sourceMappingURL=";
const NOT_COMPILED = /<style[^]*?<\/style>|<!--[^]*?-->|<\/?template[^>]*>|&#?\w+;/g;
// Compilers disagree on whether these end a line.
const ODD_LINE_ENDING = /[\u2028\u2029]|\r(?!\n)/;

/**
 * @typedef {import("../origins/mappings.cjs").Mapping} Mapping
 * @typedef {{file: string, text: string, hash: string}} Candidate
 * @typedef {object} Origins
 * @property {Mapping} [mapping]
 * @property {string[]} differing Files that it names, and whose present content it does not hold.
 * @property {boolean} isUnderstood If not, it may hold any of the project's code.
 */

class ServedOrigins {
  /** @type {{plan: unknown, byName: Map<string, string[]>} | undefined} */
  #index;

  /** @param {import("../spool/recording.cjs").Recording} recording */
  constructor(recording) {
    this.recording = recording;
  }

  /**
   * @param {string} url
   * @param {string} text
   * @param {any} map
   * @returns {Origins}
   */
  of(url, text, map) {
    const path = pathIn(url);
    const own = this.#candidates(path);
    const isCopied = isComponent(path) && pageMetaIn(text);
    const same = theOne(own.filter((candidate) => isCopied || candidate.text === text));
    if (same)
      return { mapping: mappingOf(this.recording, same.file, text)?.mapping, differing: [], isUnderstood: true };
    const sources = map?.sources || map?.sections ? sourcesOf(map) : [];
    const code = text.slice(0, mapAddressIn(text) ? text.lastIndexOf(MAP_COMMENT) : undefined);
    // For a script that it has not compiled, Vite gives a map that leads back to the served text.
    const hasOwnMap = sources.length > 1 || (sources.length === 1 && sources[0].content?.trim() !== code.trim());
    return hasOwnMap ? this.#throughMap(path, text, map, own) : this.#rewritten(path, text, code, own);
  }

  /**
   * The source file that an address names, as it is on disk.
   * @param {string} url
   */
  byAddress(url) {
    const found = theOne(this.#candidates(pathIn(url)));
    if (!found || mapAddressIn(found.text)) return undefined;
    return new Verbatim({ file: found.file, hash: found.hash, mapped: true }, 0, found.text);
  }

  /**
   * @param {string} path
   * @param {string} text
   * @param {string} code
   * @param {Candidate[]} candidates
   * @returns {Origins}
   */
  #rewritten(path, text, code, candidates) {
    const fitting = candidates.map((own) => ({
      ...own,
      readSegments: isStaticComponent(own, code) ? () => [] : segmentsOfRewritten(code, own.text),
    }));
    const found = theOne(fitting.filter((own) => own.readSegments));
    const input = found && this.#input(found, false);
    if (input && found.readSegments) {
      return { mapping: new Mapped(text, 0, found.readSegments, [input]), differing: [], isUnderstood: true };
    }
    const differing = candidates.filter(({ file }) => isNamedBy(path, file)).map(({ file }) => file);
    // Frameworks generate their entry points into hidden folders.
    return { differing, isUnderstood: differing.length > 0 || (text !== code && path.includes("/.")) };
  }

  /**
   * @param {string} path
   * @param {string} text
   * @param {any} map
   * @param {Candidate[]} served The files that the address may name.
   * @returns {Origins}
   */
  #throughMap(path, text, map, served) {
    const sources = sourcesOf(map);
    /** @type {Origins} */
    const origins = { differing: [], isUnderstood: true };
    const inputs = sources.map(({ url, content }) => {
      const isSameFile = sources.length === 1 && map.file?.startsWith("/") && pathIn(url) === posix.basename(map.file);
      const named = isSameFile ? map.file : posix.resolve(posix.dirname(path), pathIn(url));
      const candidates = this.#candidates(named);
      const found = theOne(
        candidates.filter(
          (own) =>
            content !== undefined && [withoutBom(content), withoutAddedRule(withoutBom(content))].includes(own.text),
        ),
      );
      if (found) return this.#input(found, Boolean(content?.startsWith("\ufeff")));
      const files = candidates.map(({ file }) => file).filter((file) => isNamedBy(named, file));
      if (content === undefined) origins.isUnderstood &&= !files.length;
      else origins.differing.push(...files);
      return undefined;
    });
    const stale = served.flatMap((own) => this.#staleSourcesOf(own));
    for (const source of inputs.flatMap((input) => input?.mapping.sources ?? [])) {
      if (stale.includes(source.file)) source.problem = "stale-build";
    }
    const texts = inputs.map((input) => input?.text);
    const isVites = !map.sections && isRewritten(text);
    const readSegments = () => (isVites ? realigned(segmentsOf(map), text, texts) : segmentsOf(map));
    return inputs.some(Boolean) ? { ...origins, mapping: new Mapped(text, 0, readSegments, inputs) } : origins;
  }

  /**
   * Vite fills in what a build's map omits from today's files, which then say nothing of what was built.
   * @param {Candidate} built
   */
  #staleSourcesOf({ file, text }) {
    const sources = mapAddressIn(text) ? mappingOf(this.recording, file, text)?.mapping.sources : undefined;
    return sources?.filter((source) => source.problem === "stale-build").map((source) => source.file) ?? [];
  }

  /**
   * @param {Candidate} candidate
   * @param {boolean} countsBom
   * @returns {import("../origins/mappings.cjs").Input}
   */
  #input({ file, text, hash }, countsBom) {
    const onward =
      mapAddressIn(text) && !isComponent(file) ? mappingOf(this.recording, file, text)?.mapping : undefined;
    // A file that the plan does not list may be a build, which this map does not see through.
    const mapped = this.#filesNamed(posix.basename(file)).includes(file);
    const problem = ODD_LINE_ENDING.test(text) ? "line-separators" : undefined;
    return {
      text,
      countsBom,
      mapping: onward?.isCompiled ? onward : new Verbatim({ file, hash, mapped, problem }, 0, text),
    };
  }

  /**
   * The file at this path, or else those that share the longest end with it.
   * @param {string} path On disk, or on the server.
   * @returns {Candidate[]}
   */
  #candidates(path) {
    if (path.includes("/node_modules/")) return [];
    const { recording } = this;
    const exact = recording.projectPath(path.replace(/^.*\/@fs\//, "/"));
    const named = exact ? [exact] : this.#filesNamed(posix.basename(path));
    const longest = Math.max(...named.map((file) => sharedEnd(path, file)));
    const files = named.filter((file) => sharedEnd(path, file) === longest);
    // A build is not in the plan.
    const built = files.some((file) => exact || isNamedBy(path, file))
      ? undefined
      : (recording.projectPath(process.cwd() + path) ?? recording.projectPath(recording.root + path));
    return (built ? [built] : files).flatMap((file) => {
      const bytes = readFile(`${recording.root}/${file}`)?.bytes;
      return bytes ? [{ file, text: withoutBom(bytes.toString()), hash: hashOf(bytes) }] : [];
    });
  }

  /** @param {string} name */
  #filesNamed(name) {
    const { plan } = this.recording;
    if (this.#index?.plan !== plan) {
      const byName = new Map();
      for (const file of plan.files) {
        const own = posix.basename(file);
        byName.get(own)?.push(file) ?? byName.set(own, [file]);
      }
      this.#index = { plan, byName };
    }
    return this.#index.byName.get(name) ?? [];
  }
}

/**
 * Of equal files in several packages, that of the package whose tests are running.
 * @template {Candidate} T
 * @param {T[]} candidates
 * @returns {T | undefined}
 */
function theOne(candidates) {
  const isNear = (/** @type {T} */ { file }) =>
    file.split("/").some((_, end, parts) => end > 0 && process.cwd().endsWith(`/${parts.slice(0, end).join("/")}`));
  const near = candidates.length > 1 ? candidates.filter(isNear) : candidates;
  return near.length === 1 ? near[0] : undefined;
}

/**
 * A template with no script and no expression may have no map. Its compiled code still has all of its words.
 * @param {Candidate} candidate
 * @param {string} code
 */
function isStaticComponent({ file, text }, code) {
  if (!isComponent(file) || text.includes("<script") || !isCompiledComponent(code)) return false;
  const words = text.replace(NOT_COMPILED, " ").match(/\w+/g) ?? [];
  return words.every((word) => code.includes(word));
}

/** @param {string} url Or a map's name for a source. */
function pathIn(url) {
  const path = url.replace(/^[\w-]+:\/\/[^/]*/, "").replace(/[?#].*/s, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/**
 * @param {string} path
 * @param {string} file
 */
function isNamedBy(path, file) {
  return `/${file}`.endsWith(path) || path.endsWith(`/${file}`);
}

/**
 * @param {string} path
 * @param {string} file
 * @returns {number} How many parts.
 */
function sharedEnd(path, file) {
  const [ours, theirs] = [path, file].map((own) => own.split("/").reverse());
  const index = theirs.findIndex((part, position) => part !== ours[position]);
  return index < 0 ? theirs.length : index;
}

/** @param {string} text */
function mapAddressIn(text) {
  const comment = text.lastIndexOf(MAP_COMMENT);
  return comment < 0 ? "" : (/^\S*/.exec(text.slice(comment + MAP_COMMENT.length))?.[0] ?? "");
}

/** @param {string} text */
function inlineMapOf(text) {
  const address = mapAddressIn(text);
  try {
    return JSON.parse(Buffer.from(address.slice(address.indexOf(",") + 1), "base64").toString());
  } catch {
    return undefined;
  }
}

module.exports = { ServedOrigins, mapAddressIn, inlineMapOf };
