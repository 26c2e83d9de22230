// Links to the lines of the run's diff.
import { createContext, use } from "react";
import type { ReactNode } from "react";
import { linkTo } from "../data/place";
import type { Place } from "../data/place";

export interface Linkable {
  paths: Set<string>;
  /** What a link keeps of the present place. */
  base: Place;
}

export const LinkableFiles = createContext<Linkable>({ paths: new Set(), base: {} });

// Also sent when the address stays the same, since the reader may have scrolled away meanwhile.
export const JUMP = "proof-replay-jump";

export function jump() {
  dispatchEvent(new Event(JUMP));
}

interface Props {
  file: string;
  line?: number;
  children?: ReactNode;
}

export function PlaceLink({ file, line, children = line ? `${file}:${line}` : file }: Props) {
  const { paths, base } = use(LinkableFiles);
  if (!paths.has(file)) return children;
  return (
    <a className="place" href={linkTo({ ...base, file, line: line ? String(line) : undefined })} onClick={jump}>
      {children}
    </a>
  );
}

const LONGEST_PATH = 400;

/** Text in which each `file:line` of the diff is a link. A path may hold any character, so it is found by its end. */
export function WithPlaces({ text }: { text: string }) {
  const { paths } = use(LinkableFiles);
  const parts: ReactNode[] = [];
  let done = 0;
  for (const { index: end, 0: numbers, 1: line } of text.matchAll(/:(\d+)(?::\d+)?/g)) {
    for (let start = Math.max(done, end - LONGEST_PATH); start < end; start++) {
      const file = text.slice(start, end);
      if (/[\p{L}\d/._-]/u.test(text[start - 1] ?? "") || !paths.has(file)) continue;
      parts.push(
        text.slice(done, start),
        <PlaceLink key={start} file={file} line={Number(line)}>
          {file + numbers}
        </PlaceLink>,
      );
      done = end + numbers.length;
      break;
    }
  }
  return [...parts, text.slice(done)];
}
