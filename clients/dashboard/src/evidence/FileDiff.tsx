// The body of one file in the diff.
import { useEffect, useMemo, useRef, useState } from "react";
import { call, Proof } from "../data/api";
import type { FileText } from "../data/api";
import { useLiveQuery } from "../data/useLiveQuery";
import { counted, Some } from "../shell/parts";
import { grouped } from "./change";
import type { FileChange, Finding, Unit } from "./change";
import { CodeLine } from "./CodeLine";
import { highlighter } from "./highlight";
import type { Token } from "./highlight";
import { lineStates } from "./lineStates";
import type { LineState } from "./lineStates";
import { FindingNote, FlagBadge, UnitNote } from "./notes";
import { around, folded, rowsOf, shownAtFirst, shownByOpening } from "./rows";
import type { Fold, Row } from "./rows";

/** A new object for each jump, so that the same line can be jumped to twice. */
export interface Target {
  line: number;
}

interface Props {
  change: FileChange;
  target?: Target;
}

const SIGNS = { added: "+", removed: "−", context: "" };

export function FileDiff({ change, target }: Props) {
  const { path, oldHash, newHash } = change.file;
  const version = `${oldHash} ${newHash}`;
  const { data, error } = useLiveQuery({
    key: ["file", path],
    revision: version,
    pauses: false,
    load: async () => ({ version, text: (await call(Proof.method.getFileText, { oldHash, newHash })).text }),
  });
  // While a new version loads, the old text keeps the marks that belong to it.
  const [shown, setShown] = useState(change);
  if (data?.version === version && shown !== change) setShown(change);
  const isShown = data?.text && data.version === `${shown.file.oldHash} ${shown.file.newHash}`;
  return (
    <>
      {error && <p className="note">This cannot be loaded: {error}</p>}
      {isShown && data.text ? (
        <Lines key={data.version} change={shown} text={data.text} target={target} />
      ) : (
        !error && <Placeholder />
      )}
    </>
  );
}

export function Placeholder() {
  return <p className="placeholder quiet">Loading…</p>;
}

function Lines({ change, text, target }: Props & { text: FileText }) {
  const rows = useMemo(() => rowsOf(text), [text]);
  const tokensOf = useMemo(() => highlighter(change.file.path, rows), [change.file.path, rows]);
  const { flagged, states, findings, rowless } = useMemo(() => {
    const hasRow = ({ line }: { line: number }) => line >= 1 && line <= text.lines.length;
    const isInRow = (unit: Unit) => hasRow(unit) && unit.statement.kind !== "file";
    return {
      flagged: new Set(change.flagged),
      states: lineStates(change.units.filter(isInRow), text),
      findings: grouped(change.findings, (finding) => finding.line),
      rowless: [
        ...change.units.filter((unit) => !isInRow(unit)).map((unit) => <UnitNote unit={unit} />),
        ...change.findings.filter((finding) => !hasRow(finding)).map((finding) => <FindingNote finding={finding} />),
      ],
    };
  }, [change, text]);

  const [opened, setOpened] = useState<number[]>([]);
  const targetIndex = target?.line ? rows.findIndex((row) => row.line === target.line) : -1;
  const parts = useMemo(() => {
    const shown = [...shownAtFirst(rows, flagged), ...opened, ...(targetIndex < 0 ? [] : around(targetIndex))];
    return folded(rows, new Set(shown), flagged);
  }, [rows, flagged, opened, targetIndex]);

  const table = useRef<HTMLTableElement>(null);
  useEffect(() => {
    if (target) table.current?.querySelector('[aria-current="location"]')?.scrollIntoView({ block: "center" });
  }, [target]);

  // A reason that holds for a whole file, such as that no test loaded it, is given once.
  let lastReason: string | undefined;
  function explained(state: LineState | undefined): Unit[] {
    return (state?.units ?? []).filter(({ flag, statement: { kind, reason } }) => {
      if (flag !== "never-ran" && flag !== "not-measured") return false;
      const isNew = reason !== undefined && reason !== lastReason;
      lastReason = reason ?? lastReason;
      return isNew || state?.isPart || kind === "deletion" || kind === "branch";
    });
  }

  return (
    <>
      <Some most={5}>{rowless}</Some>
      {text.omitted && !change.file.remark && <p className="note">{text.omitted}</p>}
      <table ref={table}>
        <tbody>
          {parts.map((part) => {
            if (typeof part !== "number") {
              const open = () => setOpened([...opened, ...shownByOpening(rows, part)]);
              return <FoldRow key={`fold ${part.start}`} fold={part} onOpen={open} />;
            }
            const row = rows[part] as Row;
            return (
              <CodeRow
                key={part}
                row={row}
                tokens={tokensOf(row)}
                state={states.get(row.line)}
                explained={explained(states.get(row.line))}
                findings={findings.get(row.line) ?? []}
                isTarget={part === targetIndex}
              />
            );
          })}
        </tbody>
      </table>
    </>
  );
}

function FoldRow({ fold: { start, end, changed, flagged }, onOpen }: { fold: Fold; onOpen: () => void }) {
  const words = changed ? `${counted(end - start, "line")}, ${changed.toLocaleString("en")} changed` : "";
  return (
    <tr className="fold">
      <td colSpan={4}>
        <button onClick={onOpen}>
          ⋯ {words || counted(end - start, "unchanged line")}
          {flagged > 0 && <b>, {flagged.toLocaleString("en")} to look at</b>}
        </button>
      </td>
    </tr>
  );
}

interface RowProps {
  row: Row;
  tokens: Token[];
  state?: LineState;
  /** The statements that are explained without being asked for. */
  explained: Unit[];
  findings: Finding[];
  isTarget: boolean;
}

function CodeRow({ row, tokens, state, explained, findings, isTarget }: RowProps) {
  const [explainsAll, setExplainsAll] = useState(false);
  const notes = [
    ...(explainsAll ? (state?.units ?? []) : explained).map((unit) => <UnitNote unit={unit} />),
    ...findings.map((finding) => <FindingNote finding={finding} />),
  ];
  return (
    <>
      <tr
        className={`${row.kind} ${state?.flag ?? ""} ${state?.isPart ? "part" : ""}`}
        data-line={row.line || undefined}
        aria-current={isTarget ? "location" : undefined}
      >
        <td className="state">
          {state && state.units.length > 0 && (
            <button aria-expanded={explainsAll} title="Explain" onClick={() => setExplainsAll(!explainsAll)}>
              <FlagBadge flag={state.flag} isPart={state.isPart} />
            </button>
          )}
        </td>
        <td className="number">{row.line || row.oldLine}</td>
        <td className="sign">{SIGNS[row.kind]}</td>
        <td className="text">
          <CodeLine tokens={tokens} marks={state?.marks ?? []} />
        </td>
      </tr>
      {notes.length > 0 && (
        <tr className="notes">
          <td colSpan={4}>
            <Some most={4}>{notes}</Some>
          </td>
        </tr>
      )}
    </>
  );
}
