"use strict";
// Puts probes into scripts as the browser fetches them, and notes what it runs or calls out of the recorder's sight.
// The browser's own interception is nearer to the network than that of `page.route`, and the HTTP cache nearer still.

const { isLoopback } = require("../observing/servers.cjs");
const { Holding } = require("./holding.cjs");
const { isThirdParty } = require("./served-scripts.cjs");

const JAVASCRIPT = /(java|ecma)script/i;
// What `addScriptTag` and `addInitScript` append to a file's text.
const HANDED_FILE = /\/\/# sourceURL=([^\s"\\]+\.[cm]?js)/;
const HANDING_COMMANDS = ["Page.addScriptToEvaluateOnNewDocument", "Runtime.callFunctionOn"];

/**
 * @typedef {import("./pipe.cjs").Message} Message
 * @typedef {{name: string, value: string}[]} Headers
 */

class Requests {
  /** @type {Set<string>} Those of the pages that tests have opened. */
  #hosts = new Set();
  /** @type {Set<string>} */
  #intercepted = new Set();
  /** @type {Set<string> | undefined} The scripts that pages have asked for, once there is a service worker. */
  #requested;
  /** @type {Map<string, {url: string, networkId: string}>} Each script that waits for `page.route`, by its request. */
  #routed = new Map();
  /** @type {Map<string, URL>} By request. */
  #sockets = new Map();
  /** @type {Set<string>} */
  #written = new Set();
  /** @type {Set<string>} The requests that were held, until their responses have arrived. */
  #held = new Set();
  #holding;

  /**
   * @param {import("../spool/recording.cjs").Recording} recording
   * @param {import("./pipe.cjs").Pipe} pipe
   * @param {import("./served-scripts.cjs").ServedScripts} served
   * @param {import("./sightings.cjs").Sightings | undefined} sightings Where each fetched script is noted.
   * @param {(session: string | undefined) => import("./chromium.cjs").Target | undefined} targetOf
   */
  constructor(recording, pipe, served, sightings, targetOf) {
    this.recording = recording;
    this.pipe = pipe;
    this.served = served;
    this.sightings = sightings;
    this.targetOf = targetOf;
    pipe.events.set("Fetch.requestPaused", (event) => this.#paused(event));
    pipe.events.set("Network.responseReceived", (event) => this.#received(event));
    pipe.events.set("Network.webSocketCreated", ({ params }) => {
      this.#sockets.set(params.requestId, new URL(params.url));
    });
    pipe.events.set("Network.webSocketHandshakeResponseReceived", ({ params }) => {
      const url = this.#sockets.get(params.requestId);
      if (url?.port && isLoopback(url.hostname)) this.#writeOnce("called", { port: Number(url.port) });
    });
    pipe.commands.set("Fetch.fulfillRequest", (command) => this.#supplied(command));
    for (const method of HANDING_COMMANDS) pipe.commands.set(method, (command) => this.#handed(command));
    this.#holding = new Holding(recording, pipe);
    this.#updateHolding();
  }

  expectServiceWorker() {
    if (this.#requested) return;
    const requested = (this.#requested = new Set());
    this.pipe.events.set("Network.requestWillBeSent", ({ params: { type, request } }) => {
      if (type === "Script") requested.add(request.url);
    });
    this.#holding.expectServiceWorker();
    this.#updateHolding();
  }

  async #updateHolding() {
    const isHeld = await this.#holding.update().catch((error) => this.#failed(error));
    if (isHeld === false) this.#blind("it may have run in a browser that does not show its scripts");
  }

  /** @param {Message} event */
  #paused({ sessionId, params }) {
    const { requestId, request, resourceType, networkId } = params;
    if (!sessionId && resourceType === "Script") this.#held.add(networkId);
    if (sessionId) {
      if (resourceType === "Script" || resourceType === "Other")
        this.#routed.set(requestId, { url: request.url, networkId });
      return undefined;
    }
    this.#withProbes(params)
      .catch((error) => this.#failed(error))
      .then(async (body) => {
        const { responseStatusCode: responseCode, responseStatusText, responseHeaders } = params;
        const response = { responseCode, responsePhrase: responseStatusText || undefined, responseHeaders, body };
        if (body && !(await this.pipe.ask("Fetch.fulfillRequest", { requestId, ...response })).error) return;
        const { error } = await this.pipe.ask("Fetch.continueRequest", { requestId });
        // If this fails too, the page has given the request up.
        if (body && !error) this.#outOfSight(request.url, "the browser refused with probes in it");
      });
    return null;
  }

  /**
   * @param {any} paused
   * @returns {Promise<string | undefined>} Another body, in base 64.
   */
  async #withProbes({ requestId, request, resourceType, responseStatusCode, responseHeaders = [] }) {
    const { url } = request;
    if (responseStatusCode !== 200) return undefined;
    if (this.#isOwnHost(url)) this.#holding.noteAddress(url);
    if (resourceType === "Document") {
      await Promise.all([this.#noteHashes(requestId, responseHeaders), this.#updateHolding()]);
      return undefined;
    }
    const isWorker = resourceType === "Other" && JAVASCRIPT.test(header(responseHeaders, "content-type"));
    const isScript = resourceType === "Script" || isWorker || this.#requested?.has(url);
    if (!isScript || !this.#mayBeOwn(url)) return undefined;
    this.#intercepted.add(url);
    const version = header(responseHeaders, "etag");
    let response = this.served.known(url, version);
    if (!response) {
      const bytes = await this.#bodyOf(requestId);
      if (!bytes) return undefined;
      response = await this.served.read(url, version, bytes);
    }
    if (response.isOpaque) this.#outOfSight(url, "has no source map that leads to the project's files");
    if (needsHolding(response)) this.#holding.keep(url);
    for (const script of response.scripts) this.sightings?.noteScript(script);
    return response.body;
  }

  /**
   * A page of unknown length is not read, since it may be streamed.
   * @param {string} requestId
   * @param {Headers} headers
   */
  async #noteHashes(requestId, headers) {
    const isWhole = header(headers, "content-length") && header(headers, "content-type").includes("html");
    const html = isWhole ? await this.#bodyOf(requestId) : "";
    this.served.pinned.noteHashesIn(`${header(headers, "content-security-policy")} ${html}`);
  }

  /** @param {string} requestId */
  async #bodyOf(requestId) {
    const { result } = await this.pipe.ask("Fetch.getResponseBody", { requestId });
    return result ? Buffer.from(result.body, result.base64Encoded ? "base64" : "utf8") : undefined;
  }

  /**
   * What `page.route` answers with may be a mock, or the project's own script from `route.fetch` or a HAR file.
   * @param {Message} command
   */
  #supplied(command) {
    const { requestId, body, responseHeaders = [] } = command.params;
    const { url, networkId = "" } = this.#routed.get(requestId) ?? {};
    this.#routed.delete(requestId);
    if (!url || !this.#mayBeOwn(url)) return undefined;
    this.#held.add(networkId);
    this.#intercepted.add(url);
    if (!body || !JAVASCRIPT.test(header(responseHeaders, "content-type"))) return undefined;
    this.served
      .readSupplied(url, Buffer.from(body, "base64"))
      .then((response) => {
        for (const script of response.scripts) this.sightings?.noteScript(script);
        command.params.body = response.body ?? body;
      })
      .catch((error) => this.#failed(error))
      .then(() => this.pipe.toBrowser(command));
    return null;
  }

  /**
   * @param {Message} event
   * @returns {undefined}
   */
  #received({ sessionId, params: { requestId, type, frameId, response } }) {
    const { url, remoteIPAddress, remotePort, status } = response;
    const target = this.targetOf(sessionId);
    if (remotePort && isLoopback(remoteIPAddress)) this.#writeOnce("called", { port: remotePort });
    if (type === "Document" && target?.type === "page" && frameId === target.id) this.#openedPage(url);
    const wasHeld = this.#held.delete(requestId);
    if (type !== "Script" || status !== 200 || !this.#mayBeOwn(url)) return;
    if (this.#holding.hasNarrowed && !wasHeld && !response.fromServiceWorker) this.#passed(url, response.headers);
    else if (!this.#intercepted.has(url))
      this.#outOfSight(url, "came from a service worker: set `serviceWorkers` to 'block'");
    for (const script of this.served.latest(url)?.scripts ?? []) target?.sightings.noteScript(script);
  }

  /**
   * For a script that the browser may not have held.
   * @param {string} url
   * @param {Record<string, string>} headers
   */
  #passed(url, headers) {
    const version = Object.entries(headers).find(([name]) => name.toLowerCase() === "etag")?.[1] ?? "";
    // What is always held can only have come from the page's own cache.
    const isCached = this.#intercepted.has(url) && needsHolding(this.served.latest(url));
    if (isCached || this.served.known(url, version)) return;
    const response = this.served.noteUnread(url, version);
    if (response.isOpaque) this.#outOfSight(url, "has an address that names none of the project's files");
    if (needsHolding(response)) this.#holding.keep(url);
  }

  /** @param {string} url */
  #openedPage(url) {
    const { protocol, hostname } = new URL(url);
    if (protocol.startsWith("http")) this.#hosts.add(hostname);
  }

  /**
   * @param {Message} command
   * @returns {undefined}
   */
  #handed({ params }) {
    const path = HANDED_FILE.exec(params.source ?? JSON.stringify(params.arguments ?? []))?.[1];
    const file = path && this.recording.projectPath(require("node:path").resolve(path));
    if (file && !this.served.noteHanded(file))
      this.#blind(`it may have run in ${file}, which a test put into the page: load that from a server`);
  }

  /** @param {string} url */
  #mayBeOwn(url) {
    return this.#isOwnHost(url) && !isThirdParty(url);
  }

  /** @param {string} url */
  #isOwnHost(url) {
    const { protocol, hostname } = new URL(url);
    return protocol === "file:" || (protocol.startsWith("http") && (isLoopback(hostname) || this.#hosts.has(hostname)));
  }

  /**
   * @param {string} url
   * @param {string} why
   */
  #outOfSight(url, why) {
    this.#blind(`it may have run in the browser's ${new URL(url).pathname}, which ${why}`);
  }

  /** @param {string} reason */
  #blind(reason) {
    this.#writeOnce("blind", { reason });
  }

  /**
   * @param {unknown} error
   * @returns {undefined}
   */
  #failed(error) {
    this.#writeOnce("gap", { message: `the recorder failed: ${String(error).split("\n")[0]}` });
  }

  /**
   * @param {string} type
   * @param {object} fields
   */
  #writeOnce(type, fields) {
    const key = JSON.stringify(fields);
    if (!this.#written.has(key)) this.recording.write(type, fields);
    this.#written.add(key);
  }
}

/** @param {import("./served-scripts.cjs").Response | undefined} response */
function needsHolding(response) {
  return Boolean(response?.isOpaque || response?.scripts.some((script) => script.wanted.length || script.differs));
}

/**
 * @param {Headers} headers
 * @param {string} name
 */
function header(headers, name) {
  return headers.find((own) => own.name.toLowerCase() === name)?.value ?? "";
}

module.exports = { Requests };
