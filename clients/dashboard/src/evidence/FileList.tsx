import { usePlace } from "../data/place";
import { Badge, Some } from "../shell/parts";
import { PlaceLink } from "../shell/places";
import { countWords, FLAGS } from "./change";
import type { FileChange } from "./change";
import { describe, LineCounts } from "./FileCard";

export interface Filter {
  text: string;
  onlyFlagged: boolean;
}

interface Props {
  /** Those that pass the filter. */
  changes: FileChange[];
  total: number;
  filter: Filter;
  onFilter: (filter: Filter) => void;
}

export function passes({ file, flagged }: FileChange, { text, onlyFlagged }: Filter): boolean {
  const names = `${file.path} ${file.oldPath}`.toLowerCase();
  const words = text.toLowerCase().split(/\s+/);
  return words.every((word) => names.includes(word)) && (!onlyFlagged || flagged.length > 0);
}

export function FileList({ changes, total, filter, onFilter }: Props) {
  const place = usePlace();
  return (
    <nav className="files" aria-label="Files">
      <div className="toolbar">
        <h2>
          {changes.length < total && `${changes.length} of `}
          {total} {total === 1 ? "file" : "files"}
        </h2>
        <input
          type="search"
          id="file-filter"
          aria-label="Filter the files"
          aria-keyshortcuts="/"
          placeholder="Filter  /"
          value={filter.text}
          onChange={(event) => onFilter({ ...filter, text: event.target.value })}
        />
        <button
          aria-pressed={filter.onlyFlagged}
          title="Only the files that need attention"
          onClick={() => onFilter({ ...filter, onlyFlagged: !filter.onlyFlagged })}
        >
          Flagged
        </button>
      </div>
      <div className="listed">
        <Some most={200}>
          {changes.map(({ file, counts, flagged }) => {
            const name = file.path.slice(file.path.lastIndexOf("/") + 1);
            return (
              <div title={`${file.path} ${describe(file)}`} aria-current={file.path === place.file}>
                <PlaceLink file={file.path} line={flagged[0]}>
                  <span className="path">
                    <span className={file.change}>{name}</span>{" "}
                    <span className="quiet">
                      {file.path.slice(0, -name.length)} {file.oldPath && "(renamed)"}
                    </span>
                  </span>
                  {counts.map(([flag, count]) => (
                    <Badge key={flag} tone={FLAGS[flag].tone}>
                      <span aria-hidden>{count.toLocaleString("en")}</span>
                      <span className="hidden">{countWords(flag, count)}</span>
                    </Badge>
                  ))}
                  <LineCounts file={file} />
                </PlaceLink>
              </div>
            );
          })}
        </Some>
      </div>
    </nav>
  );
}
