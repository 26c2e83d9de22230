// What the changed statements say about each line of their file.
import type { FileText } from "../data/api";
import { BY_URGENCY, grouped } from "./change";
import type { Flag, Unit } from "./change";

/** A stretch of the text that is shown, in UTF-16 units from 0. */
export interface Mark {
  start: number;
  end: number;
  flag: Flag;
}

export interface LineState {
  /** The worst among the statements that begin here, or that of one which goes on here. */
  flag: Flag;
  /** The flag holds for only the marked part of the line. */
  isPart: boolean;
  marks: Mark[];
  /** The statements that begin here. */
  units: Unit[];
}

const PARTS = ["operand", "arm", "default", "expression", "handler"];
const isGap = ({ flag }: Unit) => flag === "never-ran" || flag === "not-measured";

export function lineStates(units: Unit[], text: FileText): Map<number, LineState> {
  const masks = grouped(text.masked, (stretch) => stretch.line);

  /** A column of the real line as an offset in the one that is shown, where masks have other lengths. */
  function offsetOf(line: number, column: number, isEnd: boolean): number {
    let shift = 0;
    for (const { start, end, shownLength } of masks.get(line) ?? []) {
      if (column - 1 <= start) break;
      if (column - 1 < end) return start + shift + (isEnd ? shownLength : 0);
      shift += shownLength - (end - start);
    }
    return column - 1 + shift;
  }

  function markOn(line: number, { flag, statement }: Unit): Mark {
    const shown = text.lines[line - 1] ?? "";
    const start = line === statement.line ? offsetOf(line, statement.column, false) : indentOf(shown);
    return { flag, start, end: line === statement.endLine ? offsetOf(line, statement.endColumn, true) : shown.length };
  }

  const states = new Map<number, LineState>();
  for (const [line, own] of grouped(units, (unit) => unit.line)) {
    const flag = BY_URGENCY.find((candidate) => own.some((unit) => unit.flag === candidate)) ?? "ran";
    const gaps = own.filter(isGap);
    const indent = indentOf(text.lines[line - 1] ?? "");
    const takesTheLine = ({ statement: { kind, column, endLine } }: Unit) =>
      !endLine || (column - 1 <= indent && !PARTS.includes(kind));
    const isPart = gaps.length > 0 && (gaps.length < own.length || !gaps.some(takesTheLine));
    const marks = isPart ? gaps.filter((unit) => unit.statement.endLine).map((unit) => markOn(line, unit)) : [];
    states.set(line, { flag, isPart, marks, units: own });
  }
  // That a statement has run says nothing of the lines inside it. That it has not, does. Inner ones come last.
  for (const unit of units.filter(({ flag }) => flag !== "ran" && flag !== "mechanical")) {
    const { kind, line: first, endLine } = unit.statement;
    for (let line = first + 1; line <= endLine; line++) {
      const known = states.get(line);
      const isPart = isGap(unit) && PARTS.includes(kind);
      const marks = isPart ? [markOn(line, unit)] : [];
      if (!known?.units.length) states.set(line, { flag: unit.flag, isPart, marks, units: [] });
      else if (unit.flag === "never-ran" && known.flag === "ran") {
        states.set(line, { ...known, flag: unit.flag, isPart: true, marks: [markOn(line, unit)] });
      }
    }
  }
  return states;
}

function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}
