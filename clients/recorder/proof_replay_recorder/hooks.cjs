"use strict";
// Ways to listen to Node and to a runner that add no frame to the stack traces that the user reads.

const Module = require("node:module");

/**
 * Lets `choose` hand out another method to some receivers. The others get the original, untouched.
 * @param {object} prototype
 * @param {string} name
 * @param {(receiver: any, original: Function) => Function | undefined} choose
 */
function interceptMethod(prototype, name, choose) {
  let own = Object.getOwnPropertyDescriptor(prototype, name)?.value;
  Object.defineProperty(prototype, name, {
    configurable: true,
    get() {
      const original = own ?? Object.getPrototypeOf(prototype)[name];
      return choose(this, original) ?? original;
    },
    set(value) {
      if (this === prototype) own = value;
      else Object.defineProperty(this, name, { value, configurable: true, writable: true, enumerable: true });
    },
  });
}

/**
 * @param {RegExp} pattern Of the paths of CommonJS modules.
 * @param {(module: NodeJS.Module) => void} onLoaded Called before anyone has seen the module's exports.
 */
function afterModuleLoads(pattern, onLoaded) {
  interceptMethod(Module.prototype, "load", (module, load) => {
    if (!pattern.test(module.id)) return undefined;
    return (/** @type {unknown[]} */ ...args) => {
      load.apply(module, args);
      onLoaded(module);
    };
  });
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(args: any[], receiver: any) => void} listener Must not throw.
 */
function beforeCall(owner, name, listener) {
  owner[name] = new Proxy(owner[name], {
    apply(original, receiver, args) {
      listener(args, receiver);
      return Reflect.apply(original, receiver, args);
    },
    construct(original, args, newTarget) {
      listener(args, undefined);
      return Reflect.construct(original, args, newTarget);
    },
  });
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(value: any) => void} listener Called after each assignment. Must not throw.
 */
function afterAssignment(owner, name, listener) {
  let value = owner[name];
  Object.defineProperty(owner, name, {
    configurable: true,
    enumerable: true,
    get: () => value,
    set(next) {
      listener((value = next));
    },
  });
}

/** The stack, innermost first. */
function callSites() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_error, sites) => sites;
  Error.stackTraceLimit = 20;
  const sites = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites;
}

module.exports = { interceptMethod, afterModuleLoads, beforeCall, afterAssignment, callSites };

//# sourceURL=proof-replay:hooks.cjs
