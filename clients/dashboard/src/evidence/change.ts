// A review, arranged by file: what there is to say about each, and in which order to look at them.
import type { ChangedStatement, Review, ReviewedFile, Verdict } from "../data/api";
import type { Tone } from "../shell/parts";

/** The most urgent first. Each but the last two needs the reviewer's attention. */
export const FLAGS = {
  "broken-import": { tone: "bad", words: "broken import", isNoun: true },
  "never-ran": { tone: "bad", words: "never ran" },
  "lost-test": { tone: "warn", words: "lost test", isNoun: true },
  "not-measured": { tone: "warn", words: "not measured" },
  survivor: { tone: "warn", words: "surviving mutant", isNoun: true },
  shortcut: { tone: "warn", words: "shortcut", isNoun: true },
  expectation: { tone: "warn", words: "changed expectation", isNoun: true },
  stale: { tone: "warn", words: "stale" },
  untested: { tone: "plain", words: "not run yet" },
  mechanical: { tone: "plain", words: "need not run" },
  ran: { tone: "good", words: "ran" },
} satisfies Record<string, { tone: Tone; words: string; isNoun?: true }>;

export type Flag = keyof typeof FLAGS;
export const BY_URGENCY = Object.keys(FLAGS) as Flag[];

export interface Unit {
  flag: Flag;
  line: number;
  statement: ChangedStatement;
}

export interface Finding {
  flag: Flag;
  line: number;
  explanation: string;
  edit?: { before: string; after: string };
}

export interface FileChange {
  file: ReviewedFile;
  units: Unit[];
  findings: Finding[];
  counts: Counts;
  /** The lines that need attention, in order. */
  flagged: number[];
}

export type Counts = [Flag, number][];

export interface Stop {
  file: string;
  line: number;
}

export function needsAttention(flag: Flag): boolean {
  return flag !== "ran" && flag !== "mechanical";
}

export function countWords(flag: Flag, count: number): string {
  const isNoun = "isNoun" in FLAGS[flag];
  return `${count.toLocaleString("en")} ${FLAGS[flag].words}${isNoun && count !== 1 ? "s" : ""}`;
}

export function countsOf(items: { flag: Flag }[]): Counts {
  const byFlag = grouped(items, (item) => item.flag);
  return BY_URGENCY.filter((flag) => byFlag.has(flag)).map((flag) => [flag, byFlag.get(flag)?.length ?? 0]);
}

export function grouped<T, K>(items: T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

function flagOf({ state, mechanical }: ChangedStatement, review: Review): Flag {
  if (state === "executed") return "ran";
  if (mechanical) return "mechanical";
  if (state === "not_measured") return "not-measured";
  return !review.awaitsTests ? "never-ran" : review.changedSinceTests.length ? "stale" : "untested";
}

function findingsOf({ damage }: Review, verdict: Verdict): (Finding & { file: string })[] {
  const { challenge, shortcuts, changedExpectations } = verdict;
  const survivors = challenge?.mutants.filter((mutant) => mutant.state === "survived") ?? [];
  return [
    ...damage.map(({ file, line, kind, message }) => ({ file, line, flag: kind as Flag, explanation: message })),
    ...survivors.map(({ file, line, operator, before, after }) => ({
      file,
      line,
      flag: "survivor" as const,
      explanation: `The tests still pass after this edit (${operator}):`,
      edit: { before, after },
    })),
    ...shortcuts.map(({ file, line, message }) => ({ file, line, flag: "shortcut" as const, explanation: message })),
    ...changedExpectations.map(({ file, line, test, old: before, new: after }) => ({
      file,
      line,
      flag: "expectation" as const,
      explanation: `${test ? `The old test "${test}"` : "An old test"} now compares against something else:`,
      edit: { before, after },
    })),
  ];
}

/** The files that need attention come first, by urgency. Of the others, those with something to read come first. */
export function changesOf(review: Review, verdict: Verdict): FileChange[] {
  const statements = grouped(verdict.changedStatements, (statement) => statement.file);
  const allFindings = grouped(findingsOf(review, verdict), (finding) => finding.file);
  const changes = review.files.map((file) => {
    const own = statements.get(file.path) ?? [];
    const units = own.map((statement) => ({ statement, line: statement.line, flag: flagOf(statement, review) }));
    const findings = allFindings.get(file.path) ?? [];
    const all = [...units, ...findings];
    const lines = new Set(all.filter(({ flag }) => needsAttention(flag)).map(({ line }) => line));
    return { file, units, findings, counts: countsOf(all), flagged: [...lines].sort((a, b) => a - b) };
  });
  function rank({ file, flagged, counts: [worst] }: FileChange): number {
    if (worst && flagged.length) return BY_URGENCY.indexOf(worst[0]);
    return BY_URGENCY.length + (file.isOthers ? 2 : Number(file.change === "deleted"));
  }
  return changes.sort((a, b) => rank(a) - rank(b));
}

/** The places to visit. Flagged lines that follow each other are one place. */
export function stopsOf(changes: FileChange[]): Stop[] {
  return changes.flatMap(({ file, flagged }) =>
    flagged.filter((line, index) => flagged[index - 1] !== line - 1).map((line) => ({ file: file.path, line })),
  );
}

// A change of up to this many lines is read whole.
const SMALL_CHANGE = 150;

/** What needs attention. In a small change, or with nothing of that kind, also as much else as is quickly read. */
export function openAtFirst(changes: FileChange[]): Set<string> {
  const size = ({ file }: FileChange) => file.added + file.removed;
  const isSmall = changes.reduce((sum, change) => sum + size(change), 0) <= SMALL_CHANGE;
  let room = isSmall || !changes[0]?.flagged.length ? SMALL_CHANGE : 0;
  const open = changes.filter((change) => {
    if (change.flagged.length) return true;
    const fits = room > 0 && size(change) > 0;
    room -= size(change);
    return fits;
  });
  return new Set(open.map(({ file }) => file.path));
}
