import { useEffect, useMemo, useState } from "react";
import type { ReactNode } from "react";
import { call, Sessions } from "../data/api";
import type { PromptCycle, RunSummary, Step } from "../data/api";
import { linkTo, select, usePlace } from "../data/place";
import { useLiveQuery } from "../data/useLiveQuery";
import { counted, Empty, Waiting } from "../shell/parts";
import { Delivered } from "./Delivered";
import { LaneBoard } from "./LaneBoard";
import { layOut } from "./lanes";
import { scopeOf } from "./scope";
import { ScopeSummary } from "./ScopeSummary";
import { CardDetails } from "./StepDetails";
import { isFailure, nameOf, titleOf } from "./words";

export default function Scenario({ run, revision }: { run: RunSummary; revision: number }) {
  const { mode } = usePlace();
  const request = { sessionId: run.sessionId, briefForRunId: run.runId, withSteps: true };
  const loaded = useLiveQuery({
    key: ["scenario", run.runId],
    revision,
    load: async () => (await call(Sessions.method.getSession, request)).session?.cycles[0],
  });
  const cycle = loaded.data;
  if (!cycle) return <Waiting query={loaded} />;
  const delivery = mode === "delivered" ? cycle.delivery : undefined;
  const modes = cycle.delivery && (
    <>
      <button aria-pressed={!delivery} onClick={() => select({ mode: undefined })}>
        Touched
      </button>
      <button aria-pressed={Boolean(delivery)} onClick={() => select({ mode: "delivered", scope: undefined })}>
        Delivered
      </button>
    </>
  );
  return (
    <div className="scenario">
      {delivery ? (
        <>
          <div className="scenario-tools">{modes}</div>
          <Delivered run={run} cycle={cycle} delivery={delivery} />
        </>
      ) : (
        <Touched cycle={cycle} modes={modes} />
      )}
    </div>
  );
}

function matches(step: Step, words: string[]): boolean {
  const text = [titleOf(step), step.text, ...step.files, ...(step.tests?.failedNames ?? [])].join("\n").toLowerCase();
  return words.every((word) => text.includes(word));
}

function Touched({ cycle, modes }: { cycle: PromptCycle; modes: ReactNode }) {
  const place = usePlace();
  const [filter, setFilter] = useState("");
  const [onlyFailures, setOnlyFailures] = useState(false);
  const scope = useMemo(() => scopeOf(cycle, place.scope), [cycle, place.scope]);
  const { shown, layout } = useMemo(() => {
    const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
    const steps = scope.steps.filter(
      (step) => (!onlyFailures || isFailure(step)) && (!words.length || matches(step, words)),
    );
    const active = new Set([...steps.map((step) => step.agentRunId), scope.agent?.id]);
    const agents = cycle.agents.filter((agent) => steps.length === cycle.steps.length || active.has(agent.id));
    return { shown: steps, layout: layOut(agents, steps) };
  }, [cycle, scope, filter, onlyFailures]);
  const cards = layout.lanes.flatMap((lane) => lane.cards);
  const chosen = place.node
    ? cards.find((card) => card.steps.some((step) => String(step.seq) === place.node))
    : undefined;
  const scopeName = scope.agent ? nameOf(scope.agent) : scope.workflow && (scope.workflow.name || scope.workflow.id);
  const failures = scope.steps.filter(isFailure).length;

  const close = () => select(chosen ? { node: undefined } : { node: undefined, scope: undefined });
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => event.key === "Escape" && close();
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return (
    <>
      <div className="scenario-tools">
        {modes}
        <input
          type="search"
          aria-label="Filter the steps"
          placeholder="Filter the steps"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        <button
          aria-pressed={onlyFailures}
          disabled={!failures && !onlyFailures}
          onClick={() => setOnlyFailures(!onlyFailures)}
        >
          {counted(failures, "failure")}
        </button>
        <button onClick={() => select({ scope: cycle.id, node: undefined })}>Summary</button>
        <span className="quiet step-count">
          {shown.length < cycle.steps.length && `${shown.length.toLocaleString("en")} of `}
          {counted(cycle.steps.length, "step")}
          {scopeName && `: ${scopeName}`}
        </span>
        {scopeName && (
          <button className="link" onClick={() => select({ scope: undefined })}>
            Show all
          </button>
        )}
        {cycle.earlierAgents.map((agent) => (
          <p key={agent.agentRunId} className="earlier-agent">
            An agent of an earlier prompt took {counted(agent.steps, "step")} during this one:{" "}
            <a href={linkTo({ view: "scenario", run: agent.runId, scope: agent.agentRunId })}>
              {agent.description || "Subagent"}
            </a>
          </p>
        ))}
      </div>
      {layout.lanes.length ? (
        <LaneBoard
          key={`${scopeName} ${filter} ${onlyFailures}`}
          layout={layout}
          chosen={chosen}
          isLive={cycle.agents.some((agent) => agent.status === "active")}
        />
      ) : (
        <Empty title="No step matches" />
      )}
      {(chosen || place.scope) && (
        <aside className="scenario-details" aria-label="Context" tabIndex={0}>
          <button className="close" aria-label="Close the details" onClick={close}>
            ✕
          </button>
          {chosen ? (
            <CardDetails card={chosen} cycle={cycle} />
          ) : (
            <ScopeSummary key={place.scope} cycle={cycle} scope={scope} />
          )}
        </aside>
      )}
    </>
  );
}
