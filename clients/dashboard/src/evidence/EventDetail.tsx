import { call, Evidence, Ledger } from "../data/api";
import type { Entry } from "../data/events";
import { useLiveQuery } from "../data/useLiveQuery";
import { Badge, Code, Sentence, Some, Status } from "../shell/parts";
import { UnifiedDiff } from "./Diff";
import { spelledOut } from "./eventWords";

// These only tie events and blobs together.
const INTERNAL = /(^id|Ids?|Blobs?|Ms|^hook)$/;

/** An event's data as lines of a name and a value, at any depth. */
function fieldsOf(value: unknown, name = ""): [string, string][] {
  if (Array.isArray(value) && value.every((item) => typeof item !== "object")) value = value.join(", ");
  if (value === null || value === "") return [];
  if (typeof value !== "object") return [[name, typeof value === "boolean" ? (value ? "yes" : "no") : String(value)]];
  const named = Object.entries(value).filter(([key]) => !INTERNAL.test(key));
  return named.flatMap(([key, inner]) => fieldsOf(inner, Array.isArray(value) ? name : spelledOut(key)));
}

export function EventDetail({ entry: { event, facts } }: { entry: Entry }) {
  async function load() {
    const lists = (facts.testRuns ?? []).map(({ summary }) =>
      call(Evidence.method.listTestResults, { runId: event.runId, testRunId: summary.id }),
    );
    const results = (await Promise.all(lists)).flatMap((list) => list.results);
    const failed = results.filter((result) => result.outcome === "failed");
    return {
      output: (await call(Ledger.method.getOutput, { eventId: event.id })).output,
      results: [...failed, ...results.filter((result) => result.outcome !== "failed" && result.name.length)],
    };
  }
  const { data, error } = useLiveQuery({ key: ["event", event.id], load });
  const texts = [data?.output || facts.error, facts.reply, facts.message, error].filter(Boolean);
  const recorded: unknown = JSON.parse(event.dataJson);
  const isSaid = facts.command || facts.diff || facts.checks?.length || texts.length;
  return (
    <div className="detail">
      {facts.command && (
        <p>
          <code>{facts.command}</code> {typeof facts.exitCode === "number" && `exit ${facts.exitCode}`}
        </p>
      )}
      {facts.testRuns?.map(({ summary }) => (
        <div key={summary.id}>
          {summary.runner}: {summary.passed} passed, {summary.failed} failed, {summary.skipped} skipped
          {summary.warnings.map((warning) => (
            <p key={warning}>
              <Badge tone="warn">warning</Badge> <Sentence text={warning} />
            </p>
          ))}
        </div>
      ))}
      {event.type.startsWith("verification.") &&
        facts.checks?.map((check) => (
          <p key={check.label}>
            <Badge tone={check.passed ? "good" : "bad"}>{check.label}</Badge> <Sentence text={check.detail} />
          </p>
        ))}
      <Some most={20}>
        {(data?.results ?? []).map((result) => (
          <>
            <Status word={result.outcome} /> {result.name.join(" > ")} <span className="quiet">{result.file}</span>
            {result.outcome === "failed" && <Code>{result.message}</Code>}
          </>
        ))}
      </Some>
      {texts.map((text, index) => (
        <Code key={index}>{text}</Code>
      ))}
      {facts.diff && <UnifiedDiff text={facts.diff} />}
      <Some most={20}>
        {(isSaid ? [] : fieldsOf(recorded)).map(([name, value]) => (
          <span className="lines">
            <span className="quiet">{name}:</span> {value}
          </span>
        ))}
      </Some>
      <details>
        <summary className="quiet">Event {String(event.seq)}, as it is recorded</summary>
        <Code>{`${event.type} ${event.status}\n${JSON.stringify(recorded, null, 2)}`}</Code>
      </details>
    </div>
  );
}
