import { useEffect, useRef, useState } from "react";
import type { ReactNode } from "react";
import type { PromptCycle, RunSummary } from "../data/api";
import { linkTo, usePlace } from "../data/place";
import { useLiveQuery } from "../data/useLiveQuery";
import { Badge, counted, timeOf } from "../shell/parts";
import { loadRunPages } from "./runs";
import { dayAndTimeOf, nameOf, originOf, standingOf } from "./words";

// Older sessions start folded, unless they are open or hold the chosen run.
const OPEN_SESSIONS = 3;

interface Props {
  run?: RunSummary;
  cycle?: PromptCycle;
  revision: number;
}

export function Sidebar({ run, cycle, revision }: Props) {
  const place = usePlace();
  const [search, setSearch] = useState("");
  const own = useRuns(false, search.trim(), revision);
  const imported = useRuns(true, search.trim(), revision);
  const isEmpty = own.runs?.length === 0 && imported.runs?.length === 0;
  const shared = { chosen: run, cycle, isSearch: Boolean(search.trim()) };
  return (
    <nav className="sidebar" aria-label="Sessions">
      <div className="sidebar-tools">
        <input
          type="search"
          aria-label="Search the prompts"
          placeholder="Search prompts"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        {place.run && (
          <a className="follow" href={linkTo({ view: place.view })}>
            Pinned. Follow the newest run
          </a>
        )}
      </div>
      <div className="sidebar-list">
        {isEmpty && (
          <p className="quiet">{shared.isSearch ? "No prompt matches." : "Sessions and their prompts appear here."}</p>
        )}
        <SessionList {...own} {...shared} isImported={false} />
        {Boolean(imported.runs?.length) && <h2>Imported history</h2>}
        <SessionList {...imported} {...shared} isImported />
      </div>
    </nav>
  );
}

interface Runs {
  runs?: RunSummary[];
  onMore?: () => void;
}

function useRuns(imported: boolean, search: string, revision: number): Runs {
  const [pages, setPages] = useState(1);
  const { data } = useLiveQuery({
    key: ["sidebar", imported],
    revision: `${revision} ${pages} ${search}`,
    load: () => loadRunPages(pages, { imported, search }),
  });
  return { runs: data?.runs, onMore: data?.hasMore ? () => setPages(pages + 1) : undefined };
}

interface Choice {
  chosen?: RunSummary;
  cycle?: PromptCycle;
}

function SessionList({
  runs,
  onMore,
  isSearch,
  isImported,
  ...choice
}: Runs & Choice & { isSearch: boolean; isImported: boolean }) {
  const { chosen } = choice;
  if (!runs) return null;
  // The address may name a run that is older than all that have been loaded.
  const belongsHere = chosen && !isSearch && (chosen.provider === "imported") === isImported;
  const isOlder = belongsHere && onMore && chosen.seq < (runs.at(-1)?.seq ?? 0n);
  const sessions = new Map<string, [RunSummary, ...RunSummary[]]>();
  for (const run of isOlder ? [...runs, chosen] : runs) {
    if (!sessions.get(run.sessionId)?.push(run)) sessions.set(run.sessionId, [run]);
  }
  return (
    <>
      {[...sessions].map(([id, own], index) => (
        <Session key={`${id} ${isSearch}`} runs={own} startsOpen={isSearch || index < OPEN_SESSIONS} {...choice} />
      ))}
      {onMore && <button onClick={onMore}>Older runs</button>}
    </>
  );
}

function Session({
  runs,
  startsOpen,
  ...choice
}: Choice & { runs: [RunSummary, ...RunSummary[]]; startsOpen: boolean }) {
  const [newest] = runs;
  const chosenId = choice.chosen?.sessionId === newest.sessionId ? choice.chosen.runId : undefined;
  const [isOpen, setOpen] = useState(startsOpen || Boolean(chosenId));
  useEffect(() => setOpen((was) => was || Boolean(chosenId)), [chosenId]);
  const origin = `${originOf(newest)} · ${dayAndTimeOf(newest.startedAt)}`;
  // A session of one run would say its prompt twice.
  if (newest.ordinal === 1) {
    return (
      <section className="session" aria-label={newest.sessionTitle}>
        <Run run={newest} origin={origin} {...choice} />
      </section>
    );
  }
  const { tone, text } = standingOf(newest);
  return (
    <section className="session" aria-label={newest.sessionTitle}>
      <button
        className="session-title"
        aria-expanded={isOpen}
        title={newest.sessionTitle}
        onClick={() => setOpen(!isOpen)}
      >
        <b>{newest.sessionTitle}</b>
        <span className="quiet">{origin}</span>
        {!isOpen && (
          <span className="quiet">
            {counted(newest.ordinal, "prompt")} <Badge tone={tone}>{text}</Badge>
          </span>
        )}
      </button>
      {isOpen && (
        <ul>
          {runs.map((run) => (
            <li key={run.runId}>
              <Run run={run} {...choice} />
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

function Run({ run, origin, chosen, cycle }: Choice & { run: RunSummary; origin?: string }) {
  const { view, scope } = usePlace();
  const isChosen = run.runId === chosen?.runId;
  const { tone, text } = standingOf(run);
  // An imported run has no verdict to show.
  const href = linkTo({ view: run.provider === "imported" ? "scenario" : view, run: run.runId });
  return (
    <>
      <Link href={href} title={run.prompt} isCurrent={isChosen && (!scope || scope === cycle?.id)}>
        <span className="clamp">{run.prompt}</span>
        {origin && <span className="quiet run-facts">{origin}</span>}
        <span className="quiet run-facts">
          {!origin && `#${run.ordinal} · ${timeOf(run.startedAt).slice(0, 5)} `}
          <Badge tone={tone}>{text}</Badge>
        </span>
      </Link>
      {isChosen && cycle?.runId === run.runId && <Inside cycle={cycle} />}
    </>
  );
}

/** It scrolls into view when it becomes the current one, and not again, so the user can scroll away. */
function Link({ isCurrent, ...rest }: { href: string; title: string; isCurrent: boolean; children: ReactNode }) {
  const link = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (isCurrent) link.current?.scrollIntoView({ block: "nearest" });
  }, [isCurrent]);
  return <a ref={link} aria-current={isCurrent} {...rest} />;
}

function Inside({ cycle }: { cycle: PromptCycle }) {
  const { scope } = usePlace();
  function item(id: string, kind: string, text: string, status: string, children: ReactNode[] = []) {
    return (
      <li key={id}>
        <Link href={linkTo({ view: "scenario", run: cycle.runId, scope: id })} title={text} isCurrent={scope === id}>
          <span className="clamp">
            <b>{kind}</b> {text} {status !== "completed" && <span className="quiet">({status.replace("_", " ")})</span>}
          </span>
        </Link>
        {children.length > 0 && <ul>{children}</ul>}
      </li>
    );
  }
  function agentsUnder(parent?: string): ReactNode[] {
    return cycle.agents
      .filter((agent) => agent.parentAgentRunId === parent)
      .map((agent) => item(agent.id, "Agent", nameOf(agent), agent.status, agentsUnder(agent.id)));
  }
  return (
    <ul className="inside">
      {agentsUnder(cycle.agents[0]?.id)}
      {cycle.workflows.map(({ id, kind, name, status }) =>
        kind === "task"
          ? item(id, "Task", name || id, status === "active" ? "planned" : status)
          : item(id, "Contract", name, status),
      )}
    </ul>
  );
}
