import { useMemo, useState } from "react";
import type { Review } from "../data/api";
import type { Entry } from "../data/events";
import { changesOf } from "./change";
import { Changes } from "./Changes";
import { FileList, passes } from "./FileList";
import type { Filter } from "./FileList";
import { Findings } from "./Findings";
import { Timeline } from "./Timeline";

export function EvidenceView({ review, entries }: { review: Review; entries: Entry[] }) {
  const [report, verdict] = [review.report, review.report?.verdict];
  const [filter, setFilter] = useState<Filter>({ text: "", onlyFlagged: false });
  const all = useMemo(() => (verdict ? changesOf(review, verdict) : []), [review, verdict]);
  const changes = useMemo(() => all.filter((change) => passes(change, filter)), [all, filter]);
  // Events come far more often than verdicts, and change nothing here.
  const panes = useMemo(
    () =>
      report &&
      verdict && (
        <>
          <div className="overview">
            <Findings review={review} report={report} verdict={verdict} />
            {all.length > 0 && <FileList changes={changes} total={all.length} filter={filter} onFilter={setFilter} />}
          </div>
          <Changes runId={verdict.runId} all={all} changes={changes} />
        </>
      ),
    [review, report, verdict, all, changes, filter],
  );
  return (
    <div className="evidence">
      {panes}
      {verdict && <Timeline entries={entries} runId={verdict.runId} />}
    </div>
  );
}
