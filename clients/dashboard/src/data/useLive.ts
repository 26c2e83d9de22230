import { useSyncExternalStore } from "react";
import { followStream, PARTS } from "./stream";
import type { Contact, News, Part } from "./stream";

/** Each number is a revision: it goes up when that part of the data should be loaded again. */
export interface Live extends Record<Part, number> {
  contact: Contact;
}

// The gateway sends something at least every 4.5 s.
const SILENCE_MILLISECONDS = 6000;

let live: Live = { contact: "live", events: 0, runs: 0, session: 0, verdict: 0, graph: 0, alerts: 0 };
// What has changed, and is still to be loaded again.
const due = new Set<Part>();
let watchdog: number | undefined;
const listeners = new Set<() => void>();

function watch() {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => live.contact === "live" && hear({ contact: "serve-silent" }), SILENCE_MILLISECONDS);
}

function hear({ contact, changed = [] }: News) {
  watch();
  // Anything may have happened while the page was out of touch.
  for (const part of contact === "live" && live.contact !== "live" ? PARTS : changed) due.add(part);
  publish(contact);
}

function publish(contact: Contact) {
  // Each tab's verdict would delay that of the one in view. A hidden tab still has to send its notifications.
  const parts = [...due].filter((part) => !document.hidden || part === "alerts");
  if (contact === live.contact && !parts.length) return;
  for (const part of parts) due.delete(part);
  const revisions = Object.fromEntries(parts.map((part) => [part, live[part] + 1]));
  live = { ...live, ...revisions, contact };
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function goLive() {
  watch();
  followStream(hear);
  document.addEventListener("visibilitychange", () => publish(live.contact));
}

export function useLive(): Live {
  return useSyncExternalStore(subscribe, () => live);
}

export function useContact(): Contact {
  return useSyncExternalStore(subscribe, () => live.contact);
}
