// All that the verdict and the report say, apart from the diff. What weakens a pass comes first.
import type { ReactNode } from "react";
import type { Challenge, Check, FailingTest, Mutant, Report, Review, Verdict } from "../data/api";
import { select } from "../data/place";
import { Badge, Code, Sentence, Some, Status } from "../shell/parts";
import { PlaceLink } from "../shell/places";
import { grouped } from "./change";
import { Edit } from "./notes";

interface Props {
  review: Review;
  report: Report;
  verdict: Verdict;
}

const sentences = (texts: string[]) => texts.filter(Boolean).map((text) => <Sentence text={text} />);
const links = (paths: string[]) => paths.map((path) => <PlaceLink file={path} />);

export function Findings({ review, report, verdict }: Props) {
  const { challenge } = verdict;
  // Finding the kind of a change makes these two moot, unless it is a fix.
  const moot = verdict.changeKind ? ["reproduction", "change"] : [];
  const checks = verdict.neutral ? [] : verdict.checks.filter((check) => check.required || !moot.includes(check.id));
  return (
    <div className="findings" tabIndex={0} role="region" aria-label="Findings">
      <List title="Exceptions" isCaveat most={10}>
        {sentences(verdict.exceptions)}
      </List>
      <List title="Lowered policy" isCaveat most={10}>
        {sentences(verdict.loweredPolicy)}
      </List>
      <List title="Changed since the run closed" isCaveat={!verdict.neutral}>
        {links(review.changedSinceClosing)}
      </List>
      <List title="Changed since the tests ran" isCaveat>
        {links(review.changedSinceTests)}
      </List>
      <List title="Notes" isCaveat>
        {sentences([...verdict.notes, ...(challenge?.notes ?? [])])}
      </List>
      <List title="Checks" most={10}>
        {checks.map((check) => (
          <CheckLine check={check} isNext={check.nextStep === verdict.nextStep} />
        ))}
      </List>
      <List title="Broken imports" isCaveat>
        {sentences(review.damage.filter(({ kind }) => kind === "broken-import").map(({ message }) => message))}
      </List>
      <List title="Changed expectations" isCaveat>
        {verdict.changedExpectations.map(({ file, line, test, old, new: now }) => (
          <>
            <PlaceLink file={file} line={line} /> <b>{test}</b> <Edit before={old} after={now} />
          </>
        ))}
      </List>
      <List title="Shortcuts" isCaveat>
        {verdict.shortcuts.map(({ file, line, kind, message }) => (
          <>
            <Badge tone="warn">{kind}</Badge> <PlaceLink file={file} line={line} /> <Sentence text={message} />
          </>
        ))}
      </List>
      <List title="Surviving mutants" isCaveat>
        {challenge?.mutants
          .filter(({ state }) => state === "survived")
          .map((mutant) => (
            <MutantLine mutant={mutant} />
          ))}
      </List>
      <List title="Already failing" isCaveat>
        {sentences(verdict.preExistingFailures)}
      </List>
      <List title="Reproducing tests" most={1}>
        {verdict.reproducingTests.map((test) => (
          <TestLine test={test}>
            failed before →{" "}
            <Badge tone={test.passesNow ? "good" : "warn"}>
              {test.passesNow ? "passes now" : "no pass with the same code"}
            </Badge>
          </TestLine>
        ))}
      </List>
      <List title="Old tests that fail now" isCaveat>
        {challenge?.brokenTests.map((test) => (
          <TestLine test={test} />
        ))}
      </List>
      <List title="Test changes" most={5}>
        {sentences(report.testChanges)}
      </List>
      {challenge && <Challenged challenge={challenge} />}
      <List title="The agent's stop">
        {review.stop && [
          <>
            <Status word={review.stop} />{" "}
            <span className="lines">
              <Sentence text={review.stopMessage} />
            </span>
          </>,
        ]}
      </List>
      <List title="The agent's Proof block" most={10}>
        {report.proofLines.map((line) => (
          <>
            <Status word={line.state} /> <Sentence text={line.text} />
            {line.reason && <span className="quiet"> ({line.reason})</span>}
          </>
        ))}
      </List>
      <List title="Not verified" most={5}>
        {sentences(report.notVerified)}
      </List>
      <details>
        <summary>The whole prompt, and what identifies this run</summary>
        <Code>{verdict.prompt}</Code>
        <Code>{`${verdict.runId}\ntree ${report.treeHash}\nbaseline ${report.baselineHash}`}</Code>
      </details>
    </div>
  );
}

function CheckLine({ check, isNext }: { check: Check; isNext: boolean }) {
  return (
    <>
      <Badge tone={check.passed ? "good" : check.required ? "bad" : "plain"}>
        {check.label}
        <span className="hidden">{check.passed ? ": passed" : ": failed"}</span>
      </Badge>{" "}
      {!check.required && <span className="quiet">(not required) </span>}
      <Sentence text={check.detail} />{" "}
      {check.evidenceEventId && (
        <button
          className="link"
          aria-label={`Evidence for ${check.label}`}
          onClick={() => select({ event: check.evidenceEventId, timeline: "open" })}
        >
          Evidence
        </button>
      )}
      {check.nextStep && !isNext && (
        <p className="quiet">
          <Sentence text={check.nextStep} />
        </p>
      )}
    </>
  );
}

function TestLine({ test, children }: { test: Omit<FailingTest, "$typeName">; children?: ReactNode }) {
  return (
    <>
      <b>{test.name}</b>{" "}
      <span className="quiet">{test.file ? <PlaceLink file={test.file} /> : "command-level evidence"}</span>
      <div>{children}</div>
      {test.message && <Code>{test.message.trim().replace(/\n\s*\n/g, "\n")}</Code>}
    </>
  );
}

function MutantLine({ mutant }: { mutant: Mutant }) {
  return (
    <>
      <PlaceLink file={mutant.file} line={mutant.line} /> {mutant.operator}: <Edit {...mutant} />{" "}
      <span className="quiet">{mutant.detail}</span>
    </>
  );
}

const MUTANTS: Record<string, string> = {
  caught: "Mutants caught",
  invalid: "Mutants that do not compile",
  untried: "Mutants not tried",
};

function Challenged({ challenge }: { challenge: Challenge }) {
  const { command, detects, problem, oldTestsProblem, passingOldFiles, measurement } = challenge;
  const mutants = grouped(challenge.mutants, (mutant) => mutant.state);
  const outcome = detects ? "a test fails on the old code, and passes now" : "no test was seen to fail on the old code";
  return (
    <>
      <List title="Challenge" most={10}>
        {sentences([
          `\`${command}\`: ${outcome}.`,
          problem,
          oldTestsProblem,
          ...passingOldFiles.map((file) => `The old version of ${file} passes on the new code.`),
          measurement ? `With probes in the source, ${measurement.ran} of the changed statements ran.` : "",
          ...(measurement?.unrun ?? []).map((place) => `${place} never ran.`),
          ...(measurement?.unmeasured ?? []).map((place) => `${place} was not measured.`),
          measurement?.reason ?? "",
        ])}
      </List>
      <List title="Tests that fail on the old code" most={0}>
        {challenge.detectingTests.map((test) => (
          <TestLine test={test} />
        ))}
      </List>
      {Object.entries(MUTANTS).map(([state, title]) => (
        <List key={state} title={title} most={0}>
          {mutants.get(state)?.map((mutant) => (
            <MutantLine mutant={mutant} />
          ))}
        </List>
      ))}
    </>
  );
}

interface ListProps {
  title: string;
  /** How many are shown until more are asked for. */
  most?: number;
  isCaveat?: boolean;
  children?: ReactNode[] | "";
}

function List({ title, most = 3, isCaveat, children }: ListProps) {
  if (!children || !children.length) return null;
  return (
    <section className={isCaveat ? "caveat" : undefined} aria-label={title}>
      <h2>
        {title} {children.length > 1 && title !== "Checks" && <span className="count">{children.length}</span>}
      </h2>
      <Some most={most}>{children}</Some>
    </section>
  );
}
