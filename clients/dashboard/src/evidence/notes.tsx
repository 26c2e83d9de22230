// The explanations that stand in the diff.
import { Badge, Sentence } from "../shell/parts";
import { countWords, FLAGS } from "./change";
import type { Counts, Finding, Flag, Unit } from "./change";

const NOUNS: Record<string, string> = {
  "arrow-body": "The function's body",
  default: "The default value",
  deletion: "The place of the deleted",
  branch: "The template's branch",
  expression: "The template's expression",
  handler: "The handler",
};
// The daemon names at most this many of the tests that ran a statement.
const MOST_TESTS = 5;

export function FlagBadge({ flag, isPart }: { flag: Flag; isPart?: boolean }) {
  return <Badge tone={FLAGS[flag].tone}>{`${isPart ? "part " : ""}${FLAGS[flag].words}`}</Badge>;
}

export function CountBadges({ counts }: { counts: Counts }) {
  return counts.map(([flag, count]) => (
    <Badge key={flag} tone={FLAGS[flag].tone}>
      {countWords(flag, count)}
    </Badge>
  ));
}

export function Edit({ before, after }: { before: string; after: string }) {
  return (
    <>
      <code>{before || "(nothing)"}</code> → <code>{after || "(nothing)"}</code>
    </>
  );
}

export function FindingNote({ finding: { flag, explanation, edit } }: { finding: Finding }) {
  return (
    <p className="note">
      <FlagBadge flag={flag} /> <Sentence text={explanation} /> {edit && <Edit {...edit} />}
    </p>
  );
}

export function UnitNote({ unit: { flag, statement } }: { unit: Unit }) {
  const { kind, text, reason, mechanical, tests } = statement;
  const by = tests.length ? `${tests.join(", ")}${tests.length < MOST_TESTS ? "" : ", and maybe others"}` : "";
  const remarks = [
    flag === "ran" && (by ? `it ran in ${by}` : "it ran as a test file loaded"),
    mechanical && `it changed only mechanically (${mechanical})`,
    reason ?? (flag === "never-ran" && "no passing test reached it"),
  ];
  return (
    <p className="note">
      <FlagBadge flag={flag} />{" "}
      {kind === "file" ? (
        "The whole file"
      ) : (
        <>
          {NOUNS[kind] ?? `The ${kind}`} <code>{text}</code>
        </>
      )}
      : <Sentence text={`${remarks.filter(Boolean).join("; ")}.`} />
    </p>
  );
}
