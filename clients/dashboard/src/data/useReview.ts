import { call, Proof } from "./api";
import type { Review } from "./api";
import { usePlace, wholeNumber } from "./place";
import { queryClient, useLiveQuery } from "./useLiveQuery";
import type { Answer } from "./useLiveQuery";

/** A review, and the moment that it is of. While another loads, that may differ from the moment in the address. */
export interface Reviewed {
  review: Review;
  /** The event that is replayed, or 0. */
  atSeq: number;
  /** A closed run is judged on the files as they are now. */
  onFilesNow: boolean;
  /** A first look, which is quick at any size. It never passes, and the real one follows. */
  asDraft: boolean;
}

/** Checking a long run holds the ledger for a while, so the lines that the draft shows are read before that. */
async function filesLoaded() {
  while (queryClient.isFetching({ queryKey: ["file"] })) await new Promise((resume) => setTimeout(resume, 10));
}

export function useReview(runId: string | undefined, revision: number): Answer<Reviewed> {
  const { at } = usePlace();
  const [atSeq, onFilesNow] = [wholeNumber(at), at === "now"];
  async function load(asDraft: boolean) {
    const { review } = await call(Proof.method.getReview, { runId, atSeq: BigInt(atSeq), onFilesNow, asDraft });
    if (!review) throw new Error("The daemon gave no review.");
    return { review, atSeq, onFilesNow, asDraft };
  }
  const draft = useLiveQuery({ key: ["draft", runId], enabled: runId !== undefined, load: () => load(true) });
  const real = useLiveQuery({
    key: ["review", runId],
    enabled: Boolean(draft.data ?? draft.error),
    revision: `${at} ${revision}`,
    load: async (previous?: Reviewed) => {
      if (!previous) await filesLoaded();
      return load(false);
    },
  });
  return (real.data ?? real.error) ? real : { data: draft.data, isOutdated: true };
}
