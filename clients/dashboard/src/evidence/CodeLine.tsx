import { useState } from "react";
import type { ReactNode } from "react";
import type { Token } from "./highlight";
import type { Mark } from "./lineStates";

type Stretch = [start: number, end: number];

const LONG_LINE = 400;
const [HEAD, BEFORE_MARK, IN_MARK] = [120, 60, 160];
const MOST_WINDOWS = 10;

/** A long line keeps its beginning, and what is around its marks. */
function cutsOf(text: string, marks: Mark[]): Stretch[] {
  if (text.length <= LONG_LINE) return [];
  const whole = (offset: number) => offset + Number(/[\udc00-\udfff]/.test(text[offset] ?? ""));
  const kept = marks.slice(0, MOST_WINDOWS).map(({ start }): Stretch => [start - BEFORE_MARK, start + IN_MARK]);
  const cuts: Stretch[] = [];
  let done = HEAD;
  for (const [start, end] of [...kept, [text.length, text.length] as Stretch]) {
    if (start - done > BEFORE_MARK) cuts.push([whole(done), whole(start)]);
    done = Math.max(done, end);
  }
  return cuts;
}

function coloured(tokens: Token[], [start, end]: Stretch): ReactNode[] {
  let offset = 0;
  return tokens.map(({ text, type }, index) => {
    const shown = text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += text.length;
    return !shown || !type || type === "plain" ? (
      shown
    ) : (
      <span key={index} className={`token-${type}`}>
        {shown}
      </span>
    );
  });
}

/** A mark inside another adds nothing. */
function outermost(marks: Mark[]): Mark[] {
  let done = 0;
  return marks
    .toSorted((a, b) => a.start - b.start || b.end - a.end)
    .filter((mark) => {
      const isOutside = mark.start >= done;
      if (isOutside) done = mark.end;
      return isOutside;
    });
}

export function CodeLine({ tokens, marks: given }: { tokens: Token[]; marks: Mark[] }) {
  const [isWhole, setWhole] = useState(false);
  const [text, marks] = [tokens.map((token) => token.text).join(""), outermost(given)];
  const cuts = isWhole ? [] : cutsOf(text, marks);
  const isCut = (offset: number) => cuts.some(([start, end]) => start < offset && offset < end);
  const ofMarks = marks.flatMap(({ start, end }) => [start, end]).filter((offset) => !isCut(offset));
  const edges = [...new Set([0, text.length, ...cuts.flat(), ...ofMarks])].sort((a, b) => a - b);
  return edges.slice(0, -1).map((start, index) => {
    const end = edges[index + 1] ?? start;
    if (cuts.some((cut) => cut[0] === start)) {
      const hidden = marks.filter((mark) => start <= mark.start && mark.start < end).length;
      return (
        <button key={start} className="cut" onClick={() => setWhole(true)}>
          {(end - start).toLocaleString("en")} more characters{hidden > 0 && `, with ${hidden} marked`}
        </button>
      );
    }
    const mark = marks.find((own) => own.start <= start && start < own.end);
    const Tag = mark ? "mark" : "span";
    return (
      <Tag key={start} className={mark?.flag}>
        {coloured(tokens, [start, end])}
      </Tag>
    );
  });
}
