import { call, Sessions } from "../data/api";
import type { RunSummary } from "../data/api";

const RUNS_PER_PAGE = 50;

/** The newest pages of the workspace's own runs, or of the imported ones. */
export async function loadRunPages(pages: number, request: { imported?: boolean; search?: string }) {
  const runs: RunSummary[] = [];
  for (let page = 0; page < pages; page++) {
    const found = (await call(Sessions.method.listRuns, { ...request, beforeSeq: runs.at(-1)?.seq })).runs;
    runs.push(...found);
    if (found.length < RUNS_PER_PAGE) return { runs, hasMore: false };
  }
  return { runs, hasMore: true };
}

/** The run with this id, however old it is, and also if it was imported. With no id, the newest. */
export async function findRun(runId = ""): Promise<{ run?: RunSummary }> {
  for (const imported of runId ? [false, true] : [false]) {
    const { runs } = await call(Sessions.method.listRuns, { imported, search: runId });
    const run = runs.find((own) => !runId || own.runId === runId);
    if (run) return { run };
  }
  return {};
}
