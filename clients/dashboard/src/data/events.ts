import { call, Ledger } from "./api";
import type { Event } from "./api";
import { useLiveQuery } from "./useLiveQuery";

/** A claim's data may be anything, so these fields are read only from facts. */
export interface Facts {
  action?: string;
  agentId?: string;
  checks?: { label: string; passed: boolean; detail: string }[];
  command?: string;
  diff?: string;
  edits?: [path: string, before: string | null, after: string | null][];
  error?: string;
  exitCode?: number | null;
  files?: string[];
  increase?: Record<string, number>;
  message?: string;
  reply?: string;
  standing?: string;
  testRuns?: {
    summary: { id: string; runner: string; passed: number; failed: number; skipped: number; warnings: string[] };
  }[];
  tokens?: number;
  tool?: string;
}

export interface Entry {
  event: Event;
  seq: number;
  summary: string;
  facts: Facts;
}

const NONE: Entry[] = [];

function entryOf(event: Event): Entry {
  const data = JSON.parse(event.dataJson) as Record<string, unknown>;
  const summary = ["summary", "command", "prompt", "reason", "files"].map((key) => data[key]).find(Boolean) ?? "";
  const text = Array.isArray(summary) && event.origin === "fact" ? summary.join(", ") : summary;
  return {
    event,
    seq: Number(event.seq),
    summary: typeof text === "string" ? text : JSON.stringify(text),
    facts: event.origin === "fact" ? data : {},
  };
}

/** Each new `revision` fetches the events after the last known one, so a gap in the stream loses or repeats none. */
export function useEvents(runId: string | undefined, revision: number): Entry[] {
  async function more(known: Entry[] = NONE) {
    for (;;) {
      const { events } = await call(Ledger.method.listEvents, { runId, afterSeq: known.at(-1)?.event.seq });
      known = events.length ? known.concat(events.map(entryOf)) : known;
      // The daemon ends a page at 500 events or 2 MiB. A page well under both limits is the last one.
      if (events.length < 500 && events.reduce((size, event) => size + event.dataJson.length, 0) < 500_000)
        return known;
    }
  }
  const enabled = runId !== undefined;
  return useLiveQuery({ key: ["events", runId], enabled, revision, load: more, pauses: false }).data ?? NONE;
}
