import { useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { CSSProperties } from "react";
import type { Step } from "../data/api";
import { select } from "../data/place";
import { Badge, counted, Status, timeOf } from "../shell/parts";
import { NAMED_TESTS } from "./lanes";
import type { Card, Lane, Layout } from "./lanes";
import { isFailure, lastPartOf, markOf, nameOf, tallyOf, titleOf } from "./words";

// Cards are drawn only near the part that is in view, which moves in strides of this many pixels.
const STRIDE = 800;
const NEAR_THE_END = 8;

interface Props {
  layout: Layout;
  chosen?: Card;
  /** Whether it opens on the newest step. */
  isLive: boolean;
}

export function LaneBoard({ layout, chosen, isLive }: Props) {
  const board = useRef<HTMLDivElement>(null);
  const [stride, setStride] = useState(0);
  const [isAtEnd, setAtEnd] = useState(isLive && !chosen);
  // Where the view was last seen to be. The user may have moved it since, before any scroll event has told of that.
  const knownTop = useRef(0);

  function notePosition() {
    const view = board.current;
    if (!view) return;
    knownTop.current = view.scrollTop;
    setStride(Math.floor(view.scrollTop / STRIDE));
    setAtEnd(view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_THE_END);
  }
  function goToEnd() {
    board.current?.scrollTo({ top: board.current.scrollHeight });
    notePosition();
  }
  // Only the card that the address names at first is scrolled to. Any later one was clicked, and so is in view.
  const onOpen = useEffectEvent(() => {
    if (chosen) board.current?.scrollTo({ top: chosen.top - board.current.clientHeight / 3 });
  });
  const onGrowth = useEffectEvent(() => {
    if (isAtEnd && !chosen && board.current?.scrollTop === knownTop.current) goToEnd();
    else notePosition();
  });
  useLayoutEffect(() => onOpen(), []);
  useLayoutEffect(() => onGrowth(), [layout.height]);

  const [from, to] = [(stride - 1) * STRIDE, (stride + 2) * STRIDE + innerHeight];
  const size = { height: layout.height, "--columns": layout.columns } as CSSProperties;
  return (
    <div className="lane-board">
      <div ref={board} className="lane-view" role="region" aria-label="Lanes" tabIndex={0} onScroll={notePosition}>
        <div className="lanes" style={size}>
          {layout.lanes
            .filter((lane) => lane.bottom > from && lane.top < to)
            .map((lane) => (
              <section
                key={lane.agent.id}
                className="lane"
                aria-label={nameOf(lane.agent)}
                style={{ top: lane.top, height: lane.bottom - lane.top, "--column": lane.column } as CSSProperties}
              >
                <LaneLabel lane={lane} />
                {lane.cards
                  .filter((card) => card.top + card.height > from && card.top < to)
                  .map((card) => (
                    <CardView key={card.steps[0].seq} card={card} laneTop={lane.top} isChosen={card === chosen} />
                  ))}
              </section>
            ))}
        </div>
      </div>
      {!isAtEnd && (
        <button className="to-newest" onClick={goToEnd}>
          ↓ Newest step
        </button>
      )}
    </div>
  );
}

function LaneLabel({ lane: { agent, cards } }: { lane: Lane }) {
  const steps = cards.flatMap((card) => card.steps);
  const workspace = steps.find((step) => step.workspace)?.workspace;
  const notes = [counted(steps.length, "step"), workspace && `in ${lastPartOf(workspace)}/`];
  const name = `${agent.isRequestGuessed ? "Probably: " : ""}${nameOf(agent)}`;
  return (
    <button className="lane-label" title={name} onClick={() => select({ scope: agent.id, node: undefined })}>
      <b>{name}</b>
      <span className="quiet">
        {agent.status === "completed" ? "ended" : <Status word={agent.status} />} · {notes.filter(Boolean).join(" · ")}
      </span>
    </button>
  );
}

/** A file's name says more than the start of its path, and a card has room for only one of them. */
function shortTextOf(step: Step): string {
  return step.files.length && step.text === step.files.join(", ") ? step.files.map(lastPartOf).join(", ") : step.text;
}

function CardView({ card, laneTop, isChosen }: { card: Card; laneTop: number; isChosen: boolean }) {
  const { steps, top, height } = card;
  const [first] = steps;
  const mark = steps.length === 1 ? markOf(first) : undefined;
  const text = [...new Set(steps.slice(0, 20).map(shortTextOf))].join(", ");
  const names = first.tests?.failedNames.slice(0, NAMED_TESTS) ?? [];
  const unnamed = names.length ? (first.tests?.failed ?? 0) - names.length : 0;
  const isReverted = first.files.length > 0 && first.revertedFiles.length === first.files.length;
  return (
    <button
      className={`step step-${first.kind} ${isFailure(first) ? "failure" : isReverted ? "reverted" : ""}`}
      style={{ top: top - laneTop, height }}
      data-seq={first.seq}
      aria-pressed={isChosen}
      title={`${timeOf(first.startedAt)} ${text}`}
      onClick={() => select({ node: isChosen ? undefined : String(first.seq) })}
    >
      <span>
        <b>{steps.length > 1 ? tallyOf(steps) : titleOf(first)}</b>{" "}
        {mark && <Badge tone={mark.tone}>{mark.text}</Badge>}
      </span>
      <span className="step-text">{text}</span>
      {names.map((name, index) => (
        <span key={index} className="failed-name">
          ✗ {name.split(" > ").at(-1)}
        </span>
      ))}
      {unnamed > 0 && <span className="failed-name">and {unnamed} more</span>}
    </button>
  );
}
