import { lazy, Suspense, useMemo, useState } from "react";
import { call, Sessions } from "../data/api";
import type { RunSummary } from "../data/api";
import { useEvents } from "../data/events";
import { linkTo, usePlace, useRunInAddress } from "../data/place";
import { useLive } from "../data/useLive";
import { useLiveQuery } from "../data/useLiveQuery";
import { useReview } from "../data/useReview";
import { EvidenceView } from "../evidence/EvidenceView";
import { Boundary } from "./Boundary";
import { Header } from "./Header";
import { Empty, Waiting } from "./parts";
import { LinkableFiles } from "./places";
import { Sidebar } from "./Sidebar";
import { TokenAlerts } from "./TokenAlerts";

// The canvases are most of the code, and the first view needs none of it.
const MentalModel = lazy(() => import("../views/MentalModel"));
const Scenario = lazy(() => import("../views/Scenario"));
const Routes = lazy(() => import("../views/Routes"));

const VIEWS = { evidence: "Evidence", model: "Mental model", scenario: "Live scenario", routes: "Routes" };
const RUNS_PER_PAGE = 50;

async function loadRuns(pages: number, wanted?: string) {
  const runs: RunSummary[] = [];
  for (let page = 0; page < pages || (wanted && !runs.some((run) => run.runId === wanted)); page++) {
    const found = (await call(Sessions.method.listRuns, { beforeSeq: runs.at(-1)?.seq })).runs;
    runs.push(...found);
    if (found.length < RUNS_PER_PAGE) return { runs, hasMore: false };
  }
  return { runs, hasMore: true };
}

export function App() {
  const place = usePlace();
  const live = useLive();
  const [pages, setPages] = useState(1);
  const listed = useLiveQuery({
    key: ["runs"],
    revision: `${live.runs} ${pages} ${place.run}`,
    load: () => loadRuns(pages, place.run),
  });
  const runs = listed.data?.runs ?? [];
  const run = place.run ? runs.find((own) => own.runId === place.run) : runs[0];
  const runId = run?.runId;
  useRunInAddress(runId);

  const reviewed = useReview(runId, live.verdict);
  const review = reviewed.data?.review;
  const report = review?.report;
  const { at, timeline } = place;
  const linkable = useMemo(
    () => ({
      paths: new Set(review?.files.map((file) => file.path)),
      base: { view: "evidence", run: runId, at, timeline },
    }),
    [review, runId, at, timeline],
  );
  // The events and the session wait for the verdict, because loading a long session would delay it.
  const loadedRunId = review || reviewed.error ? runId : undefined;
  const entries = useEvents(loadedRunId, live.events);
  const session = useLiveQuery({
    key: ["session", loadedRunId],
    enabled: loadedRunId !== undefined,
    revision: live.session,
    load: async () =>
      (await call(Sessions.method.getSession, { sessionId: run?.sessionId, briefForRunId: runId })).session,
  }).data;
  const cycle = session?.cycles[0];

  const view =
    place.view && Object.hasOwn(VIEWS, place.view) ? place.view : runs.length || !listed.data ? "evidence" : "model";
  function body() {
    if (view === "model") return <MentalModel revision={live.graph} report={report} />;
    if (view === "routes") return <Routes revision={live.graph} report={report} />;
    if (!listed.data) return <Waiting query={listed} />;
    if (!run) {
      return (
        <Empty title={place.run ? "There is no such run" : "No run yet"}>
          Open one with <code>proof-replay start --prompt "the task"</code>, or run{" "}
          <code>proof-replay claude install</code> and prompt your agent.
        </Empty>
      );
    }
    if (view === "scenario") {
      return cycle ? <Scenario key={runId} cycle={cycle} entries={entries} report={report} /> : <Waiting query={{}} />;
    }
    return review ? <EvidenceView key={runId} review={review} entries={entries} /> : <Waiting query={reviewed} />;
  }

  return (
    <LinkableFiles value={linkable}>
      <div className="app">
        <Header run={run} reviewed={reviewed} tokens={session?.tokens}>
          <TokenAlerts alerts={[...(session?.alerts ?? []), ...live.alerts]} />
        </Header>
        <Sidebar
          runs={runs}
          run={run}
          cycle={cycle}
          onMore={listed.data?.hasMore ? () => setPages(pages + 1) : undefined}
        />
        <main>
          <nav className="tabs" aria-label="Views">
            {Object.entries(VIEWS).map(([id, title]) => (
              <a key={id} href={linkTo({ view: id, run: place.run })} aria-current={id === view ? "page" : undefined}>
                {title}
              </a>
            ))}
          </nav>
          <Boundary retryKey={place}>
            <Suspense fallback={<Waiting query={{}} />}>{body()}</Suspense>
          </Boundary>
        </main>
      </div>
    </LinkableFiles>
  );
}
