import { useEffect, useMemo, useRef, useState } from "react";
import type { Entry } from "../data/events";
import { select, usePlace, wholeNumber } from "../data/place";
import { Badge, counted, timeOf } from "../shell/parts";
import { EventDetail } from "./EventDetail";
import { isMinor, wordsOf } from "./eventWords";

const WINDOW = 100;
const STEP_MILLISECONDS = 800;

/** Folded, it is one line: the replay's controls, and the event that the page stands at. */
export function Timeline({ entries, runId }: { entries: Entry[]; runId: string }) {
  const place = usePlace();
  const [showsAll, setShowsAll] = useState(false);
  const listed = useMemo(
    () => entries.filter((entry) => showsAll || !isMinor(entry) || entry.event.id === place.event),
    [entries, showsAll, place.event],
  );
  const at = wholeNumber(place.at);
  const position = at ? listed.findLastIndex((entry) => entry.seq <= at) : listed.length - 1;
  const isOpen = Boolean(place.timeline ?? place.event);
  const current = listed[position];
  return (
    <section className={`timeline ${isOpen ? "open" : ""}`} aria-label="Timeline">
      <div className="toolbar">
        <h2>
          <button
            aria-expanded={isOpen}
            onClick={() => select({ timeline: isOpen ? undefined : "open", event: undefined })}
          >
            Timeline
          </button>
        </h2>
        <Replay listed={listed} position={position} runId={runId} />
        {isOpen ? (
          <label>
            <input type="checkbox" checked={showsAll} onChange={(event) => setShowsAll(event.target.checked)} /> All
            events
          </label>
        ) : (
          <p className="current">{current && <InWords entry={current} />}</p>
        )}
      </div>
      {isOpen && <Events listed={listed} position={position} />}
    </section>
  );
}

function InWords({ entry }: { entry: Entry }) {
  const { tone, title, text } = wordsOf(entry);
  return (
    <>
      <span className="quiet">{timeOf(entry.event.timestamp)}</span> <Badge tone={tone}>{title}</Badge>{" "}
      <span>{text}</span>
    </>
  );
}

function Events({ listed, position }: { listed: Entry[]; position: number }) {
  const place = usePlace();
  const [shownCount, setShownCount] = useState(WINDOW);
  const opened = listed.findIndex((entry) => entry.event.id === place.event);
  const focus = opened >= 0 ? opened : position;
  const end = Math.min(listed.length, focus + shownCount / 2);
  const start = Math.max(0, end - shownCount);

  const focused = useRef<HTMLLIElement>(null);
  const focusedId = listed[focus]?.event.id;
  useEffect(() => {
    focused.current?.scrollIntoView({ block: opened >= 0 ? "start" : "nearest" });
  }, [focusedId, opened]);

  const more = (count: number, noun: string) =>
    count > 0 && (
      <li>
        <button className="link" onClick={() => setShownCount(shownCount * 2)}>
          {counted(count, noun)}
        </button>
      </li>
    );
  return (
    <ol>
      {place.event && opened < 0 && listed.length > 0 && (
        <li className="note">That event is not among this run's. Evidence may come from an earlier prompt's run.</li>
      )}
      {more(start, "earlier event")}
      {listed.slice(start, end).map((entry, index) => (
        <li key={entry.seq} ref={start + index === focus ? focused : undefined} data-seq={entry.seq}>
          <button
            className={`event ${start + index > position ? "later" : ""}`}
            aria-expanded={start + index === opened}
            aria-current={wholeNumber(place.at) > 0 && start + index === position}
            onClick={() => select({ timeline: "open", event: start + index === opened ? undefined : entry.event.id })}
          >
            <InWords entry={entry} />
          </button>
          {start + index === opened && <EventDetail entry={entry} />}
        </li>
      ))}
      {more(listed.length - end, "later event")}
    </ol>
  );
}

function Replay({ listed, position, runId }: { listed: Entry[]; position: number; runId: string }) {
  const { at } = usePlace();
  const [isPlaying, setPlaying] = useState(false);
  const next = listed[position + 1]?.seq;
  const goTo = (index: number) => select({ run: runId, at: String(listed[index]?.seq ?? ""), event: undefined });
  useEffect(() => {
    if (!isPlaying) return;
    const timer = setTimeout(
      () => (next ? select({ run: runId, at: String(next) }) : setPlaying(false)),
      STEP_MILLISECONDS,
    );
    return () => clearTimeout(timer);
  }, [isPlaying, next, runId]);

  function toggle() {
    if (!isPlaying && !next) goTo(0);
    setPlaying(!isPlaying);
  }

  return (
    <div className="replay" role="group" aria-label="Replay">
      <button onClick={toggle}>{isPlaying ? "Pause" : "Play"}</button>
      <button aria-label="Step back" disabled={position <= 0} onClick={() => goTo(position - 1)}>
        ‹
      </button>
      <button aria-label="Step forward" disabled={!next} onClick={() => goTo(position + 1)}>
        ›
      </button>
      <input
        type="range"
        aria-label="Position in the run"
        max={Math.max(0, listed.length - 1)}
        value={position}
        onChange={(event) => goTo(event.target.valueAsNumber)}
      />
      <button disabled={!at} onClick={() => select({ at: undefined })}>
        Latest
      </button>
    </div>
  );
}
