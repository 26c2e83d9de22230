import { useState } from "react";
import type { ReactNode } from "react";
import type { Verdict } from "../data/api";
import type { Answer } from "../data/useLiveQuery";
import { WithPlaces } from "./places";

export type Tone = "good" | "bad" | "warn" | "plain";

const SIGNS = { good: "✓", bad: "✗", warn: "!", plain: "·" };
const GOOD = ["proven", "checked", "passed", "completed", "confirmed", "executed"];
const BAD = ["failed", "blocked", "contradicted", "missed", "not_executed"];
const WARN = ["unverified", "interrupted", "unchecked", "not_measured"];

export function toneOf(word: string): Tone {
  return GOOD.includes(word) ? "good" : BAD.includes(word) ? "bad" : WARN.includes(word) ? "warn" : "plain";
}

/** Shows a sign and a word, so that the meaning never depends on colour alone. */
export function Badge({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <span className={`badge ${tone}`}>
      <span aria-hidden>{SIGNS[tone]}</span> {children}
    </span>
  );
}

export function Status({ word }: { word: string }) {
  return <Badge tone={toneOf(word)}>{word}</Badge>;
}

const KINDS: Record<string, string> = {
  fix: "a fix or feature",
  refactor: "a refactor",
  "no-code": "no code changed",
  "behaviour-change": "a change of behaviour",
};

export function Headline({ verdict }: { verdict: Verdict }) {
  const { proven, changeKind, loweredPolicy, exceptions } = verdict;
  if (verdict.neutral) return <Badge tone="plain">NO CODE CHANGED</Badge>;
  if (!verdict.passed) return <Badge tone="bad">NOT PROVEN</Badge>;
  const kind = changeKind ? `: ${KINDS[changeKind] ?? changeKind}` : "";
  if (!proven && (!changeKind || loweredPolicy.length)) return <Badge tone="warn">PASSED a lowered policy{kind}</Badge>;
  return (
    <Badge tone="good">{`${proven ? "PROVEN" : "PASSED"}${exceptions.length ? " with exceptions" : ""}${kind}`}</Badge>
  );
}

export function counted(count: number | bigint, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${Number(count) === 1 ? noun : plural}`;
}

/** What a reader should look at even if the change passes. */
export function Caveats({ verdict }: { verdict: Verdict }) {
  const { changedExpectations, shortcuts, challenge, exceptions, proven } = verdict;
  const survivors = challenge?.mutants.filter((mutant) => mutant.state === "survived").length ?? 0;
  return (
    <>
      {exceptions.length > 0 && !proven && <Badge tone="warn">{counted(exceptions.length, "exception")}</Badge>}
      {changedExpectations.length > 0 && (
        <Badge tone="warn">{counted(changedExpectations.length, "old expectation")} changed</Badge>
      )}
      {shortcuts.length > 0 && <Badge tone="warn">{counted(shortcuts.length, "shortcut")}</Badge>}
      {survivors > 0 && <Badge tone="warn">{counted(survivors, "mutant")} survived</Badge>}
    </>
  );
}

/** Shows a message from the daemon, with the commands between its backticks as code, and its places as links. */
export function Sentence({ text }: { text: string }) {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : <WithPlaces key={index} text={part} />));
}

/** A list that shows its first items, and says how many more there are. Each click shows a few hundred of those. */
export function Some({ most, children }: { most: number; children: ReactNode[] }) {
  const [more, setMore] = useState(0);
  // A button in place of one item would save nothing.
  const shown = most && children.length === most + more + 1 ? children : children.slice(0, most + more);
  const rest = children.length - shown.length;
  if (!children.length) return null;
  return (
    <ul>
      {shown.map((item, index) => (
        <li key={index}>{item}</li>
      ))}
      {rest > 0 && (
        <li>
          <button className="link" onClick={() => setMore(2 * more + 300)}>
            Show {rest.toLocaleString("en")}
            {shown.length > 0 && " more"}
          </button>
        </li>
      )}
    </ul>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Waiting({ query }: { query: Answer<unknown> }) {
  return (
    <Empty title={query.error ? "This cannot be shown" : "Loading…"}>
      <Sentence text={query.error ?? ""} />
    </Empty>
  );
}

export function Code({ children }: { children: ReactNode }) {
  return (
    <pre className="output" tabIndex={0}>
      {children}
    </pre>
  );
}

export function timeOf(timestamp: string): string {
  return new Date(timestamp).toLocaleTimeString([], { hour12: false });
}
