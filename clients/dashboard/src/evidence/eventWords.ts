// What each event means, in words.
import type { Entry } from "../data/events";
import { counted } from "../shell/parts";
import type { Tone } from "../shell/parts";

export interface Words {
  tone: Tone;
  title: string;
  text: string;
}

type Titled = [title: string, tone?: Tone];

const FACTS: Record<string, Titled> = {
  "task.started": ["Run opened"],
  "task.completed": ["Run closed", "good"],
  "task.blocked": ["Finish refused", "bad"],
  "test.started": ["Tests started"],
  "test.carried": ["Earlier tests carried over"],
  "node.executed": ["Functions ran"],
  "node.inspected": ["Code looked at"],
  "coverage.added": ["Coverage added"],
  "exception.recorded": ["Exception recorded", "warn"],
  "verification.passed": ["The checks passed", "good"],
  "verification.failed": ["The checks failed", "bad"],
  "run.collected": ["Evidence dropped by gc", "warn"],
  "session.attached": ["Session attached"],
  "cycle.closed": ["Cycle closed"],
  "hook.invoked": ["Hook called"],
  "record.gap": ["Gap in the record", "warn"],
  "test.corrected": ["A test run was corrected", "warn"],
  "agent.prompted": ["Prompted again"],
  "agent.spawned": ["Subagent started"],
  "agent.completed": ["Subagent finished"],
  "tool.prepared": ["Call began"],
  "tool.backgrounded": ["Sent to the background"],
  "tool.abandoned": ["Call never ended", "warn"],
  "skill.invoked": ["Used a skill"],
  "skill.failed": ["Skill failed", "bad"],
  "workflow.task.created": ["Task added"],
  "workflow.task.updated": ["Task updated"],
  "workflow.task.stopped": ["Task stopped"],
  "stop.blocked": ["Sent back", "bad"],
  "stop.deferred": ["Stop put off"],
  "usage.sampled": ["Tokens counted"],
  "usage.alert": ["Token alarm", "warn"],
};
const CLAIMS: Record<string, string> = { "diagnosis.recorded": "Diagnosis", "file.changed": "Edited" };
const CALLS: Record<string, string> = { read: "Read", search: "Searched", shell: "Ran", spawn: "Subagent returned" };
const STANDINGS: Record<string, Tone> = { proven: "good", checked: "good", unverified: "warn" };

// For each kind of trial, what it means if its tests fail, and if they pass. In two of them, failing is the good news.
const TRIALS: Record<string, [Titled, Titled]> = {
  mutant: [
    ["Mutant caught", "good"],
    ["Mutant not caught", "warn"],
  ],
  "old-code": [["Tests fail on the old code", "good"], ["Tests pass on the old code"]],
  "old-tests": [
    ["Old tests fail now", "warn"],
    ["Old tests pass", "good"],
  ],
  today: [
    ["Tests fail in the copy", "bad"],
    ["Tests pass in the copy", "good"],
  ],
  control: [["Control run failed", "warn"], ["Control run passed"]],
  measure: [["Tests fail with probes", "warn"], ["Measured in a copy"]],
};

/** `toolUseId` and `workflow.task.created` as plain words. */
export function spelledOut(name: string): string {
  const words = name.replace(/[._-]|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Each of these accompanies another event that says more. */
export function isMinor({ event, facts }: Entry): boolean {
  const isCompanion = /^(tool\.prepared|hook\.invoked|node\.|usage\.sampled|test\.started)/.test(event.type);
  return event.origin === "fact" && (isCompanion || (event.type === "tool.completed" && facts.action === "edit"));
}

export function wordsOf(entry: Entry): Words {
  const [title, tone = "plain"] = titleOf(entry);
  return { title, tone, text: textOf(entry).slice(0, 300) };
}

function titleOf({ event: { type, status, origin }, summary, facts }: Entry): Titled {
  const hasFailed = status === "failed";
  if (origin !== "fact") return [`${Object.hasOwn(CLAIMS, type) ? CLAIMS[type] : spelledOut(type)} (claim)`];
  switch (type) {
    case "test.completed":
      return hasFailed ? ["Tests failed", "bad"] : status === "passed" ? ["Tests passed", "good"] : ["Tests ended"];
    case "file.changed":
      return [facts.edits?.length && facts.edits.every(([, , after]) => !after) ? "Deleted" : "Edited"];
    case "tool.completed":
      return [CALLS[facts.action ?? ""] ?? `Used ${facts.tool}`];
    case "tool.failed":
      return [facts.command ? "Command failed" : `${facts.tool} failed`, "bad"];
    case "tool.elsewhere":
      return hasFailed ? ["Failed in another checkout", "bad"] : ["In another checkout"];
    case "trial.completed":
      return TRIALS[/^[\w-]*/.exec(summary)?.[0] ?? ""]?.[hasFailed ? 0 : 1] ?? ["Trial ended"];
    case "challenge.completed":
      return ["Challenge ended", status === "passed" ? "good" : "warn"];
    case "agent.stopped":
      return facts.standing ? [`Stopped, ${facts.standing}`, STANDINGS[facts.standing]] : ["Stopped"];
    case "agent.spawned":
      return [status === "planned" ? "Asked for a subagent" : "Subagent started"];
    default:
      return FACTS[type] ?? [spelledOut(type)];
  }
}

function textOf({ event, summary, facts }: Entry): string {
  if (event.origin !== "fact") return summary;
  if (event.type === "trial.completed") return summary.replace(/^[\w-]+(, again)?: (.*)/s, "$2$1");
  // The title has named the tool, or what it does.
  if (/^tool\.(completed|failed)/.test(event.type) && facts.tool && `${summary} `.startsWith(`${facts.tool} `))
    return summary.slice(facts.tool.length).trim();
  if (event.type === "stop.blocked") return facts.message ?? summary;
  if (event.type === "usage.alert") return `${counted(facts.tokens ?? 0, "token")}`;
  const results = (["failed", "passed", "skipped"] as const).flatMap((outcome) => {
    const count = (facts.testRuns ?? []).reduce((sum, run) => sum + run.summary[outcome], 0);
    return count ? [`${count} ${outcome}`] : [];
  });
  const failed = event.type === "verification.failed" ? facts.checks?.filter((check) => !check.passed) : [];
  return [results.join(", "), summary || failed?.map((check) => check.detail).join("; ")].filter(Boolean).join(": ");
}
