import { lazy, Suspense, useMemo } from "react";
import { call, Sessions } from "../data/api";
import { useEvents } from "../data/events";
import { linkTo, usePlace, useRunInAddress } from "../data/place";
import { useLive } from "../data/useLive";
import { useLiveQuery } from "../data/useLiveQuery";
import { useReview } from "../data/useReview";
import { EvidenceView } from "../evidence/EvidenceView";
import { findRun } from "../history/runs";
import { Sidebar } from "../history/Sidebar";
import { TokenAlerts } from "../history/TokenAlerts";
import { Welcome } from "../history/Welcome";
import { Boundary } from "./Boundary";
import { Header } from "./Header";
import { Empty, Waiting } from "./parts";
import { LinkableFiles } from "./places";

// The canvases are most of the code, and the first view needs none of it.
const MentalModel = lazy(() => import("../model/MentalModel"));
const Scenario = lazy(() => import("../history/Scenario"));
const Routes = lazy(() => import("../model/Routes"));

const VIEWS = { evidence: "Evidence", model: "Mental model", scenario: "Live scenario", routes: "Routes" };

export function App() {
  const place = usePlace();
  const live = useLive();
  const found = useLiveQuery({ key: ["run"], revision: `${live.runs} ${place.run}`, load: () => findRun(place.run) });
  const run = !place.run || found.data?.run?.runId === place.run ? found.data?.run : undefined;
  const runId = run?.runId;
  useRunInAddress(runId);

  const reviewed = useReview(runId, live.verdict);
  const review = reviewed.data?.review;
  const { at, timeline } = place;
  const linkable = useMemo(
    () => ({
      paths: new Set(review?.files.map((file) => file.path)),
      base: { view: "evidence", run: runId, at, timeline },
    }),
    [review, runId, at, timeline],
  );
  // The events and the session wait for the verdict, because loading a long session would delay it.
  const loadedRunId = reviewed.data?.asDraft === false || reviewed.error ? runId : undefined;
  const entries = useEvents(loadedRunId, live.events);
  const session = useLiveQuery({
    key: ["session", loadedRunId],
    enabled: loadedRunId !== undefined,
    revision: live.session,
    load: async () =>
      (await call(Sessions.method.getSession, { sessionId: run?.sessionId, briefForRunId: runId })).session,
  }).data;
  const cycle = session?.cycles[0];

  const view = place.view && Object.hasOwn(VIEWS, place.view) ? place.view : "evidence";
  function body() {
    if (view === "model") return <MentalModel revision={live.graph} review={review} />;
    if (view === "routes") return <Routes revision={live.graph} review={review} />;
    if (!found.data || (!run && place.run && found.isOutdated)) return <Waiting query={found} />;
    if (!run) return place.run ? <Empty title="There is no such run" /> : <Welcome />;
    if (view === "scenario") return <Scenario key={runId} run={run} revision={live.events} />;
    if (run.provider === "imported") {
      return (
        <Empty title="Imported history has no verdict">
          Its events were not observed here, so they prove nothing.{" "}
          <a href={linkTo({ view: "scenario", run: runId })}>See its steps</a>
        </Empty>
      );
    }
    return review ? <EvidenceView key={runId} review={review} entries={entries} /> : <Waiting query={reviewed} />;
  }

  return (
    <LinkableFiles value={linkable}>
      <div className="app">
        <Header run={run} reviewed={reviewed} tokens={session?.tokens}>
          <TokenAlerts revision={live.alerts} />
        </Header>
        <Sidebar run={run} cycle={cycle} revision={live.runs} />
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
