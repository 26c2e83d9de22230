// A file's text as the rows of its diff, and which of those are folded away.
import type { FileText } from "../data/api";

export interface Row {
  kind: "context" | "added" | "removed";
  /** In the new version. 0 for a removed row. */
  line: number;
  /** Only for a removed row. */
  oldLine: number;
  text: string;
}

/** Rows from `start` up to `end`, which are not shown. */
export interface Fold {
  start: number;
  end: number;
  changed: number;
  flagged: number;
}

const CONTEXT = 3;
// With more changed rows than this, a file opens on its flagged rows alone.
const FEW_CHANGES = 12;
const MOST_AT_ONCE = 150;
const MORE_CONTEXT = 20;

export function rowsOf({ lines, hunks }: FileText): Row[] {
  const rows: Row[] = [];
  let [line, oldLine] = [1, 1];
  function keepUntil(end: number) {
    for (; line < end; oldLine++) rows.push({ kind: "context", line, oldLine: 0, text: lines[line++ - 1] ?? "" });
  }
  for (const hunk of hunks) {
    keepUntil(hunk.line);
    for (const text of hunk.removed) rows.push({ kind: "removed", line: 0, oldLine: oldLine++, text });
    while (line < hunk.line + hunk.added) rows.push({ kind: "added", line, oldLine: 0, text: lines[line++ - 1] ?? "" });
  }
  keepUntil(lines.length + 1);
  return rows;
}

function range(start: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - start) }, (_, offset) => start + offset);
}

export function around(index: number): number[] {
  return range(index - CONTEXT, index + CONTEXT + 1);
}

function indexesWhere(rows: Row[], isWanted: (row: Row) => boolean, start = 0, end = rows.length): number[] {
  return range(start, end).filter((index) => rows[index] && isWanted(rows[index]));
}

const isChanged = (row: Row) => row.kind !== "context";

/** The indexes of the rows that a file opens on. */
export function shownAtFirst(rows: Row[], flagged: Set<number>): number[] {
  const changed = indexesWhere(rows, isChanged);
  const urgent = indexesWhere(rows, (row) => flagged.has(row.line));
  const wanted = !urgent.length || changed.length <= FEW_CHANGES ? [...urgent, ...changed] : urgent;
  return wanted.slice(0, MOST_AT_ONCE).flatMap(around);
}

/** The indexes that opening a fold adds: its changed rows, or if it has none, more context. */
export function shownByOpening(rows: Row[], { start, end, changed }: Fold): number[] {
  if (changed) {
    return indexesWhere(rows, isChanged, start, end)
      .slice(0, 4 * MOST_AT_ONCE)
      .flatMap(around);
  }
  const below = start > 0 || end === rows.length ? range(start, Math.min(end, start + MORE_CONTEXT)) : [];
  return [...below, ...(end < rows.length ? range(Math.max(start, end - MORE_CONTEXT), end) : [])];
}

/** In order, the index of each row that is shown, and the folds between them. */
export function folded(rows: Row[], shown: Set<number>, flagged: Set<number>): (number | Fold)[] {
  const parts: (number | Fold)[] = [];
  let start = 0;
  for (const end of [...range(0, rows.length).filter((index) => shown.has(index)), rows.length]) {
    const hidden = rows.slice(start, end);
    // A fold takes as much room as two rows.
    if (hidden.length <= 2) parts.push(...range(start, end));
    else {
      const changed = hidden.filter(isChanged).length;
      parts.push({ start, end, changed, flagged: hidden.filter((row) => flagged.has(row.line)).length });
    }
    if (end < rows.length) parts.push(end);
    start = end + 1;
  }
  return parts;
}
