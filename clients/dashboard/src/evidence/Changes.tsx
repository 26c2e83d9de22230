// The diff of all files, and the way from one unproven place to the next.
import { useEffect, useMemo, useState } from "react";
import { select, usePlace, wholeNumber } from "../data/place";
import { counted, Empty } from "../shell/parts";
import { JUMP, jump } from "../shell/places";
import { countsOf, openAtFirst, stopsOf } from "./change";
import type { FileChange } from "./change";
import { FileCard } from "./FileCard";
import { CountBadges } from "./notes";

interface Props {
  runId: string;
  all: FileChange[];
  /** Those that pass the filter. */
  changes: FileChange[];
}

const PAGE = 100;

/** The line that the address names. It is a new object after each jump. */
function useTarget() {
  const { file, line } = usePlace();
  const [jumps, setJumps] = useState(0);
  useEffect(() => {
    // A link's click comes before its address does.
    const count = () => setTimeout(() => setJumps((old) => old + 1));
    addEventListener(JUMP, count);
    return () => removeEventListener(JUMP, count);
  }, []);
  return useMemo(() => ({ file, line: wholeNumber(line), jumps }), [file, line, jumps]);
}

export function Changes({ runId, all, changes }: Props) {
  const target = useTarget();
  const [most, setMost] = useState(PAGE);
  const open = useMemo(() => openAtFirst(all), [all]);
  const totals = useMemo(() => countsOf(all.flatMap(({ units, findings }) => [...units, ...findings])), [all]);
  const stops = useMemo(() => stopsOf(changes), [changes]);
  const position = stops.findIndex(({ file, line }) => file === target.file && line === target.line);

  function step(direction: 1 | -1) {
    const order = new Map(changes.map(({ file }, index) => [file.path, index]));
    const here = order.get(target.file ?? "") ?? -1;
    const ahead = direction > 0 ? stops : stops.toReversed();
    const distance = ({ file, line }: (typeof stops)[number]) => (order.get(file) ?? 0) - here || line - target.line;
    const stop = ahead.find((own) => distance(own) * direction > 0) ?? ahead[0];
    if (!stop) return;
    select({ run: runId, file: stop.file, line: String(stop.line) });
    jump();
  }

  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const isTyping = event.target instanceof Element && event.target.matches('input[type="search"], textarea');
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !["n", "p", "/"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "/") document.getElementById("file-filter")?.focus();
      else step(event.key === "n" ? 1 : -1);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  // A link leads to its file even past the cap, or the filter.
  const listed = new Set(changes.slice(0, most));
  const cards = all.filter((change) => listed.has(change) || change.file.path === target.file);
  return (
    <section className="changes" aria-label="Diff">
      <div className="toolbar">
        <p className="totals">
          <CountBadges counts={totals} />
          {!totals.length && <span className="quiet">No statement has changed.</span>}
        </p>
        {stops.length > 0 && (
          <div className="stops">
            <span className="quiet" role="status">
              {position < 0 ? counted(stops.length, "place") : `${position + 1} of ${stops.length}`}
            </span>
            <button aria-keyshortcuts="p" onClick={() => step(-1)}>
              Back <kbd>p</kbd>
            </button>
            <button aria-keyshortcuts="n" onClick={() => step(1)}>
              Next unproven <kbd>n</kbd>
            </button>
          </div>
        )}
      </div>
      <div className="cards" tabIndex={0}>
        {cards.map((change, index) => (
          <FileCard
            key={change.file.path}
            change={change}
            startsOpen={open.has(change.file.path)}
            isFirst={index === 0}
            target={change.file.path === target.file ? target : undefined}
          />
        ))}
        {changes.length > most && (
          <button onClick={() => setMost(most * 2)}>{counted(changes.length - most, "more file")}</button>
        )}
        {!all.length && <Empty title="No change">No file differs from the baseline.</Empty>}
        {all.length > 0 && !cards.length && <Empty title="No such file">No changed file passes the filter.</Empty>}
      </div>
    </section>
  );
}
