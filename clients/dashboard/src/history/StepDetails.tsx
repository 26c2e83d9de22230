import { call, Evidence, Ledger } from "../data/api";
import type { Event, PromptCycle, Step, TestResult } from "../data/api";
import { useLiveQuery } from "../data/useLiveQuery";
import { UnifiedDiff } from "../evidence/Diff";
import { Badge, Code, counted, Some, timeOf } from "../shell/parts";
import type { Card } from "./lanes";
import { Fold, Listing } from "./lists";
import { lastPartOf, markOf, nameOf, tallyOf, titleOf } from "./words";

/** The fields of a fact's data that are shown here. */
interface Data {
  command?: string;
  diff?: string;
  error?: string;
  message?: string;
  outputBlob?: string;
  reply?: string;
  summary?: string;
  testRuns?: { summary: { id: string; failed: number } }[];
}

// The record keeps no more of a search's results.
const MOST_FOUND_FILES = 50;
const FILE_TITLES: Record<string, string> = { read: "Read", search: "Found", edit: "Edited" };

export function CardDetails({ card: { steps }, cycle }: { card: Card; cycle: PromptCycle }) {
  const [first] = steps;
  const agent = cycle.agents.find((own) => own.id === first.agentRunId);
  const task = steps.every((step) => step.workflowId === first.workflowId)
    ? cycle.workflows.find((own) => own.id === first.workflowId)
    : undefined;
  return (
    <>
      <h2>
        {steps.length > 1 ? tallyOf(steps) : titleOf(first)} {steps.length === 1 && <StepMark step={first} />}
      </h2>
      <p className="quiet">
        {[timeOf(first.startedAt), agent && nameOf(agent), task && `for “${task.name}”`].filter(Boolean).join(" · ")}
      </p>
      {steps.length > 1 ? <StepList key={first.seq} steps={steps} /> : <StepDetails key={first.seq} step={first} />}
    </>
  );
}

export function StepList({ steps, open = 0 }: { steps: Step[]; open?: number }) {
  return (
    <Some most={50}>
      {steps.map((step, index) =>
        step.kind === "read" && step.status === "completed" && step.text === step.files[0] ? (
          <p key={step.seq} className="unfolding">
            <StepLine step={step} />
          </p>
        ) : (
          <Fold key={step.seq} startsOpen={index < open} summary={<StepLine step={step} />}>
            <StepDetails step={step} isNamed />
          </Fold>
        ),
      )}
    </Some>
  );
}

function StepLine({ step }: { step: Step }) {
  const atLeast = step.files.length < MOST_FOUND_FILES ? "" : "at least ";
  const found =
    step.kind === "search" && step.files.length > 0 && `found in ${atLeast}${counted(step.files.length, "file")}`;
  const place = step.workspace && `in ${lastPartOf(step.workspace)}/`;
  return (
    <>
      <b>{titleOf(step)}</b> {step.text} <span className="quiet">{found || place}</span> <StepMark step={step} />
    </>
  );
}

function StepMark({ step }: { step: Step }) {
  const mark = markOf(step);
  return mark && <Badge tone={mark.tone}>{mark.text}</Badge>;
}

async function failuresIn(runId: string, testRunId: string): Promise<TestResult[]> {
  const all: TestResult[] = [];
  for (;;) {
    const { results } = await call(Evidence.method.listTestResults, { runId, testRunId, offset: all.length });
    if (!results.length) return all.filter((result) => result.outcome === "failed" && result.file);
    all.push(...results);
  }
}

async function contentOf(event: Event) {
  const isFact = event.origin === "fact";
  const data = (isFact ? JSON.parse(event.dataJson) : {}) as Data;
  const failed = (data.testRuns ?? []).filter(({ summary }) => summary.failed);
  return {
    data,
    claim: isFact ? "" : JSON.stringify(JSON.parse(event.dataJson), null, 2),
    output: data.outputBlob && (await call(Ledger.method.getOutput, { eventId: event.id })).output,
    failures: (await Promise.all(failed.map(({ summary }) => failuresIn(event.runId, summary.id)))).flat(),
  };
}

/** `isNamed` says that the step's text stands above it already. */
function StepDetails({ step, isNamed }: { step: Step; isNamed?: boolean }) {
  async function load(seq: bigint) {
    const { events } = await call(Ledger.method.listEvents, { allRuns: true, afterSeq: seq - 1n, pageSize: 1 });
    return Promise.all(events.map(contentOf));
  }
  const { data: contents = [], error } = useLiveQuery({
    key: ["step", String(step.seq)],
    revision: step.eventSeqs.join(),
    load: async () => (await Promise.all(step.eventSeqs.map(load))).flat(),
  });
  // A step holds only the start of a long command or report.
  const wholeText = contents.map(({ data }) => (step.kind === "stop" ? data.summary : data.command));
  const text = wholeText.find((own) => own?.startsWith(step.text)) ?? step.text;
  const texts = contents.flatMap(({ data, output, claim }) => [output, data.error, data.message, data.reply, claim]);
  const onlyNamesFiles = step.files.length === 1 && step.text === step.files[0];
  return (
    <div className="step-details">
      {text && !(isNamed && text === step.text) && <p className="whole-text">{text}</p>}
      {step.workspace && (
        <p className="quiet">
          It ran in {step.workspace}. That checkout's own dashboard has its diff and its test results.
        </p>
      )}
      {!onlyNamesFiles && <Listing title={FILE_TITLES[step.kind] ?? "Files"} lines={step.files} />}
      {step.files.length > 1 && <Listing title="Put back later" lines={step.revertedFiles} />}
      <Some most={10}>
        {contents
          .flatMap((content) => content.failures)
          .map((result, index) => (
            <div key={index} className="failed-test">
              <b>✗ {result.name.join(" > ") || "The file failed"}</b> <span className="quiet">{result.file}</span>
              {result.message && <Code>{result.message}</Code>}
            </div>
          ))}
      </Some>
      {contents.map(({ data }, index) => data.diff && <UnifiedDiff key={index} text={data.diff} />)}
      {[...texts, error].map((own, index) => own && <Code key={index}>{own}</Code>)}
    </div>
  );
}
