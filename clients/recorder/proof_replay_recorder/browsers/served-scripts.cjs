"use strict";
// The scripts that browsers have fetched, each with the project's files behind it and the text to run instead.

const { isUtf8 } = require("node:buffer");
const { readFile } = require("../node/files.cjs");
const { EvaluatedModules, hasNoOwnModule, turbopackModules } = require("../observing/bundles.cjs");
const { isOnDisk } = require("../origins/origins.cjs");
const { PinnedScripts } = require("./integrity.cjs");
const { mapOf } = require("./maps.cjs");

// Dependencies, and what Vite and Vitest bring along. Turbopack names a chunk after the folder that its modules share.
const THIRD_PARTY = /\/node_modules[/_]|\/@(vite\/|id\/|react-refresh)|\/__vitest/;
// Vite serves these as scripts, and none holds the code of a script file.
const NO_CODE =
  /\.(css|s[ac]ss|less|styl|json|svg|png|jpe?g|gif|webp|avif|html)(\?|$)|[?&](raw|url|(shared)?worker|type=style)\b/;
// Next's runtime and its lists of chunks. Of a production build no script can be read, and the daemon notices that.
// An address that begins with two underscores is a dev server's own, such as that of Nuxt's devtools.
const OF_THE_FRAMEWORK = /\/_next\/static\/|^https?:\/\/[^/]+\/__/;
const SERVER_RENDERING = /<!--\s*(ssr-outlet|app-html)/;
// The browser drops what a page's last handlers report.
const LAST_HANDLER = /["'`](pagehide|unload)["'`]|\bon(pagehide|unload)\b/;
const AS_PAGE_CLOSES = "it may have run as the page was closing, where no hit gets out: dispatch that event in a test";
const HANDED = "a test put its text into the page, where it has no probes: let the page load it from a server";
const PINNED = "the page names its hash, so the browser would refuse it with probes: test a page without `integrity`";

/**
 * @typedef {import("../observing/scripts.cjs").Script} Script
 * @typedef {object} Probed
 * @property {string} text
 * @property {string} original
 * @property {(offset: number, isStart?: boolean) => number} toOriginal
 * @property {import("../probes/probed-text.cjs").ProbedText["line"]} [line]
 * @typedef {object} Response
 * @property {Script[]} scripts
 * @property {string} [body] With probes, in base 64.
 * @property {boolean} [isOpaque] It may hold any of the project's code.
 */

class ServedScripts {
  /** @type {Map<string, Response & {version: string, bytes?: Buffer}>} By address. */
  #responses = new Map();
  /** @type {Map<string, Probed>} By the name that V8 has for the script. */
  #probed = new Map();
  pinned = new PinnedScripts();

  /** @param {import("../observing/observer.cjs").Observer} observer */
  constructor(observer) {
    this.observer = observer;
    this.recording = observer.recording;
  }

  /** @param {string} url */
  latest(url) {
    return this.#responses.get(url);
  }

  /**
   * @param {string} url
   * @param {string} version The response's ETag.
   * @returns {Response | undefined}
   */
  known(url, version) {
    const known = this.#responses.get(url);
    return version && known?.version === version && this.#isCurrent(known) ? known : undefined;
  }

  /**
   * @param {string} url
   * @param {string} version
   * @param {Buffer} bytes
   * @returns {Promise<Response>}
   */
  async read(url, version, bytes) {
    const known = this.#responses.get(url);
    if (known?.bytes?.equals(bytes) && this.#isCurrent(known)) return known;
    /** @type {Response} */
    const response = isUtf8(bytes) ? await this.#analyse(url, bytes) : { scripts: [], isOpaque: true };
    this.#responses.set(url, { ...response, version, bytes: version && !response.body ? undefined : bytes });
    return response;
  }

  /**
   * For a script that the browser did not hold.
   * @param {string} url
   * @param {string} version
   * @returns {Response}
   */
  noteUnread(url, version) {
    const script = this.observer.scripts.unread(url);
    const response = { scripts: script ? [script] : [], isOpaque: !script && !OF_THE_FRAMEWORK.test(url) };
    // With no version it is read at the next chance.
    this.#responses.set(url, { ...response, version: script?.wanted.length === 0 ? version : "" });
    this.#probed.delete(url);
    return response;
  }

  /**
   * For what a test answers a request with. Other text than a file's, with no map, is a mock and holds none of its code.
   * @param {string} url
   * @param {Buffer} bytes
   */
  async readSupplied(url, bytes) {
    const response = await this.read(url, "", bytes);
    if (bytes.includes("sourceMappingURL=")) return response;
    const own = { ...response, scripts: response.scripts.filter((script) => !script.differs), version: "" };
    this.#responses.set(url, own);
    return own;
  }

  /**
   * @param {string} file A test has put its text into a page.
   * @returns {boolean} False if it is a build, which may hold any code.
   */
  noteHanded(file) {
    const script = this.recording.plan.files.includes(file) ? this.observer.scripts.find(file) : undefined;
    script?.reportLoad();
    script?.reportObstacle(HANDED);
    return Boolean(script);
  }

  /** @param {string} url */
  probedAt(url) {
    return this.#probed.get(url);
  }

  /** @param {string} text */
  originalOf(text) {
    return [...this.#probed.values()].find((probed) => probed.text === text)?.original;
  }

  /** @param {Response & {bytes?: Buffer}} response */
  #isCurrent({ scripts, body, bytes }) {
    if (body && bytes && this.pinned.has(bytes)) return false;
    return scripts.every(({ mapping }) => mapping.sources.every((source) => isOnDisk(this.recording, source)));
  }

  /**
   * @param {string} url
   * @param {Buffer} bytes
   * @returns {Promise<Response>}
   */
  async #analyse(url, bytes) {
    const withBom = bytes.toString();
    const obstacle = this.pinned.has(bytes) ? PINNED : undefined;
    const text = withBom.replace(/^\ufeff/, "");
    const { scripts } = this.observer;
    /** @type {Response} */
    const response = { scripts: [] };
    /** @type {Probed | undefined} */
    let probed;
    // Such a bundle names its modules. So where none is the project's, as with server components, none has run here.
    if (EvaluatedModules.areIn(text) || turbopackModules(text).length) this.recording.write("dev-bundle", {});
    if (EvaluatedModules.areIn(text)) {
      probed = new EvaluatedModules(text).withProbes((name, code) => {
        const found = scripts.served(name, code);
        response.scripts.push(...found.scripts);
        return this.#probe(name, found.scripts, obstacle)?.text;
      });
    } else if (!hasNoOwnModule(text)) {
      const found = scripts.served(url, text, await mapOf(url, text));
      response.scripts = found.scripts;
      response.isOpaque = !found.isUnderstood && !OF_THE_FRAMEWORK.test(url);
      probed = this.#probe(url, found.scripts, obstacle);
      for (const script of found.scripts) script.staticPort = this.#staticPort(url, script);
    }
    if (!probed) {
      this.#probed.delete(url);
      return response;
    }
    this.#probed.set(url, probed);
    return { ...response, body: Buffer.from(withBom.slice(0, -text.length) + probed.text).toString("base64") };
  }

  /**
   * @param {string} name
   * @param {Script[]} scripts All of one text. At most one takes probes.
   * @param {string | undefined} obstacle
   */
  #probe(name, scripts, obstacle) {
    for (const script of scripts) {
      script.isInBrowser = true;
      script.obstacle ??= obstacle;
      this.observer.probeForBrowser(script);
      if (!script.probed) continue;
      if (LAST_HANDLER.test(script.text) && script.mapping.sources.length === 1) script.doubt = AS_PAGE_CLOSES;
      this.#probed.set(name, script.probed);
    }
    return scripts.find((script) => script.probed)?.probed;
  }

  /**
   * The server's port, if that only hands this file out: as it is, or as Vite does for a page that is plain HTML.
   * @param {string} url
   * @param {Script} script
   */
  #staticPort(url, { mapping, file }) {
    const { port, pathname } = new URL(url);
    if (!mapping.isCompiled) return Number(port);
    const path = decodeURIComponent(pathname);
    const page =
      `/${file}`.endsWith(path) && readFile(`${`${this.recording.root}/${file}`.slice(0, -path.length)}/index.html`);
    return page && !SERVER_RENDERING.test(String(page.bytes)) ? Number(port) : 0;
  }
}

/** @param {string} url */
function isThirdParty(url) {
  return THIRD_PARTY.test(url) || NO_CODE.test(url);
}

module.exports = { ServedScripts, isThirdParty };
