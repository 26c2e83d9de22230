import { normalizeTokens, Prism } from "prism-react-renderer";
import type { Row } from "./rows";

export interface Token {
  text: string;
  type?: string;
}

const GRAMMARS: [RegExp, string][] = [
  [/\.json$/, "json"],
  [/\.[cm]?ts$/, "ts"],
  [/\.[cm]?[jt]sx?$/, "tsx"],
  [/\.(vue|svelte|html)$/, "markup"],
  [/\.css$/, "css"],
  [/\.ya?ml$/, "yaml"],
];
const LONGEST_LINE = 2000;
const LONGEST_TEXT = 120_000;

/** Shows the characters that would break a row, or reorder the code around them. The length stays the same. */
function visible(text: string): string {
  return text.replaceAll("\r", "␍").replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd");
}

/** Each version is read as one text, so that a comment or a template may span lines. A large one is read by line. */
export function highlighter(path: string, rows: Row[]): (row: Row) => Token[] {
  const grammar = Prism.languages[GRAMMARS.find(([pattern]) => pattern.test(path))?.[1] ?? ""];
  if (!grammar) return (row) => [{ text: visible(row.text) }];
  const isWhole = rows.reduce((size, row) => size + row.text.length, 0) <= LONGEST_TEXT;
  const known = new Map<Row, Token[]>();
  return (row) => {
    if (row.text.length > LONGEST_LINE) return [{ text: visible(row.text) }];
    if (!known.has(row)) {
      const other = row.kind === "removed" ? "added" : "removed";
      const side = isWhole ? rows.filter((own) => own.kind !== other && own.text.length <= LONGEST_LINE) : [row];
      const lines = normalizeTokens(Prism.tokenize(side.map((own) => visible(own.text)).join("\n"), grammar));
      side.forEach((own, index) => {
        const tokens = (lines[index] ?? []).filter((token) => !token.empty);
        if (!known.has(own))
          known.set(
            own,
            tokens.map((token) => ({ text: token.content, type: token.types.at(-1) })),
          );
      });
    }
    return known.get(row) ?? [];
  };
}
