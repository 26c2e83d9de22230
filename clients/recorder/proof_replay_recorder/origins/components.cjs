"use strict";
// What is special about the origin of a Vue or Svelte component.

const { lineStarts } = require("./text.cjs");

// Every compiled template has one of these, and so has Vue's component itself.
const COMPILED = /\b_sfc_main\b|\(_ctx, _(cache|push)\b|\$\$(anchor|renderer|payload)\b/;
const FROM_VUE_JEST = /\bexports\.(default|render) = /;
// What Vue writes into the lines of a script.
const REWRITTEN = /(?:\(0, [\w$]+\.)?(?:__props(?:\.([\w$]+))?|__(?:emit|expose|temp|default__)|useModel|useSlots)/y;
const PAGE_META = /\bconst __nuxt_page_meta = ([^]*?)\n.*\b__nuxt_page_meta\b/;
const DATA = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w$]+\s*:|\b(?:true|false|null)\b|[\s\d{}[\],.:;-]/g;
const PROPS_PREFIX = "__props.".length;

/** @param {string} file */
function isComponent(file) {
  return /\.(vue|svelte)$/.test(file);
}

/**
 * A component's styles, and its text for `?raw`, are loaded as modules under its name too.
 * @param {string} text
 */
function isCompiledComponent(text) {
  return COMPILED.test(text) || FROM_VUE_JEST.test(text);
}

/**
 * @param {string} file
 * @param {string} text What it runs as.
 */
function isFromVueJest(file, text) {
  return file.endsWith(".vue") && FROM_VUE_JEST.test(text);
}

/**
 * vue3-jest takes its columns from the script as Vue has rewritten it. Where `days` became `__props.days` they are put
 * back. After any other rewrite, and on the line of the `<script>` tag, they cannot be trusted.
 * @param {import("./source-map.cjs").Segment[]} segments
 * @param {string} text
 * @param {string} source
 */
function withTrueColumns(segments, text, source) {
  const [lines, sourceLines] = [text, source].map(lineStarts);
  /** @type {Map<number, {shift: number, after: number}>} By the line of the source. */
  const shifts = new Map();
  const inSourceOrder = segments.toSorted((a, b) => a.sourceLine - b.sourceLine || a.sourceColumn - b.sourceColumn);
  return inSourceOrder.map((segment) => {
    const written = source.slice(sourceLines[segment.sourceLine], sourceLines[segment.sourceLine + 1]);
    const { shift, after } = shifts.get(segment.sourceLine) ?? { shift: /<script/.test(written) ? NaN : 0, after: 0 };
    if (Number.isNaN(shift) || segment.sourceColumn < after) return { ...segment, source: -1 };
    const sourceColumn = segment.sourceColumn - shift;
    REWRITTEN.lastIndex = lines[segment.line] + segment.column;
    const [rewritten, prop] = REWRITTEN.exec(text) ?? [];
    if (rewritten) {
      const isKnown = prop && written.startsWith(prop, sourceColumn);
      const end = segment.sourceColumn + rewritten.length;
      shifts.set(segment.sourceLine, { shift: isKnown ? shift + PROPS_PREFIX : NaN, after: end });
    }
    return { ...segment, sourceColumn };
  });
}

/**
 * Istanbul's counters have the same columns, but no longer the text that would put them back.
 * @param {string} text
 * @param {string} source
 * @returns {(segment: import("./source-map.cjs").Segment) => boolean}
 */
function isBeforeRewrites(text, source) {
  const props = new Set([...text.matchAll(/\b__props\.(\w+)/g)].map(([, name]) => name));
  const rewritten = new RegExp(`<script|(?<![.\\w$])(${["await", "define[A-Z]\\w*", ...props].join("|")})\\b`);
  const lines = lineStarts(source);
  return ({ sourceLine, sourceColumn }) => {
    const first = source.slice(lines[sourceLine], lines[sourceLine + 1]).search(rewritten);
    return first < 0 || sourceColumn <= first;
  };
}

/**
 * For hot reloading, Svelte's plugin adds a rule to the end of the styles before it compiles a component.
 * @param {string} content What a map says that the source was.
 */
function withoutAddedRule(content) {
  return content.replace(/ \*\{\}(?=<\/style>)/, "");
}

/**
 * Nuxt copies the argument of a page's `definePageMeta` into a module of its own, which has no source map.
 * @param {string} text
 * @returns {"data" | "code" | undefined} What that argument holds, if this is such a module.
 */
function pageMetaIn(text) {
  const argument = PAGE_META.exec(text)?.[1];
  return argument === undefined ? undefined : argument.replace(DATA, "") ? "code" : "data";
}

module.exports = {
  pageMetaIn,
  withoutAddedRule,
  isComponent,
  isCompiledComponent,
  isFromVueJest,
  withTrueColumns,
  isBeforeRewrites,
};
