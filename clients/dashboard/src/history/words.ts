// How agents, steps and runs are named.
import type { AgentRun, RunSummary, Step } from "../data/api";
import { counted, toneOf } from "../shell/parts";
import type { Tone } from "../shell/parts";

export interface Mark {
  tone: Tone;
  text: string;
}

const KINDS: Record<string, [title: string, one: string, several: string]> = {
  read: ["Read", "read", "reads"],
  search: ["Search", "search", "searches"],
  edit: ["Edit", "edit", "edits"],
  command: ["Command", "command", "commands"],
  test: ["Tests", "test run", "test runs"],
  skill: ["Skill", "skill", "skills"],
  spawn: ["Asks a subagent", "subagent", "subagents"],
  task: ["Task", "task update", "task updates"],
  tool: ["Tool", "other call", "other calls"],
  challenge: ["Challenge", "challenge", "challenges"],
  stop: ["Stop", "stop", "stops"],
  note: ["Note", "note", "notes"],
};
const STATUSES: Record<string, Mark> = {
  running: { tone: "plain", text: "running" },
  background: { tone: "plain", text: "in the background" },
  failed: { tone: "bad", text: "failed" },
  abandoned: { tone: "warn", text: "interrupted" },
  blocked: { tone: "bad", text: "blocked" },
  deferred: { tone: "plain", text: "deferred" },
};

export function nameOf(agent: AgentRun): string {
  return agent.description || agent.agentType || "Subagent";
}

export function titleOf(step: Step): string {
  return KINDS[step.kind]?.[0] ?? step.kind;
}

/** As in "10 reads, 2 searches". */
export function tallyOf(steps: Step[]): string {
  const counts = new Map<string, number>();
  for (const { kind } of steps) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return Object.entries(KINDS)
    .flatMap(([kind, [, one, several]]) => (counts.has(kind) ? counted(counts.get(kind) ?? 0, one, several) : []))
    .join(", ");
}

export function isFailure(step: Step): boolean {
  return step.status === "failed" || step.status === "blocked";
}

/** What came of a step. Nothing, if it simply ended. */
export function markOf(step: Step): Mark | undefined {
  const { tests, status, exitCode, files, revertedFiles } = step;
  if (tests?.failed) return { tone: "bad", text: `${tests.failed} failed, ${tests.passed} passed` };
  if (status === "failed" && exitCode) return { tone: "bad", text: `failed, exit ${exitCode}` };
  if (revertedFiles.length) {
    const part = revertedFiles.length < files.length ? `${revertedFiles.length} of ${files.length} ` : "";
    return { tone: "warn", text: `${part}reverted` };
  }
  if (step.restoredFiles.length) return { tone: "warn", text: "undoes an edit" };
  if (status !== "completed") return STATUSES[status];
  if (tests?.passed) {
    return { tone: "good", text: `${tests.passed} passed${tests.skipped ? `, ${tests.skipped} skipped` : ""}` };
  }
  if (tests?.skipped) return { tone: "warn", text: `${tests.skipped} skipped` };
  if (step.kind === "test" && exitCode !== undefined) return { tone: "plain", text: `exit ${exitCode}` };
}

export function standingOf(run: RunSummary): Mark {
  if (run.provider === "imported") return { tone: "plain", text: "no verdict" };
  if (run.isOpen) return { tone: "plain", text: "open" };
  if (run.standing) return { tone: toneOf(run.standing), text: run.standing };
  if (run.unsettledFiles) return { tone: "warn", text: `interrupted, ${counted(run.unsettledFiles, "file")} edited` };
  if (run.isInterrupted) return { tone: "plain", text: "interrupted, no edits" };
  return { tone: "plain", text: run.closedSeq ? "no code changed" : "closed" };
}

/** Tells a session from another with the same first prompt. */
export function originOf({ provider, externalSessionId }: RunSummary): string {
  const name = provider === "manual" ? "By hand" : provider.charAt(0).toUpperCase() + provider.slice(1);
  // Some agents' ids begin with the time, so it is the end that differs.
  return `${name} ${externalSessionId.slice(-4)}`.trim();
}

const DAY_AND_TIME = new Intl.DateTimeFormat([], {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

export function dayAndTimeOf(timestamp: string): string {
  return DAY_AND_TIME.format(new Date(timestamp));
}

export function lastPartOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
