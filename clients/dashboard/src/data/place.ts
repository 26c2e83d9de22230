// The view and the selection, which live in the URL's fragment.
import { useEffect, useMemo, useSyncExternalStore } from "react";

type EvidenceKey = "event" | "at" | "file" | "line" | "timeline";
type Key = "view" | "run" | "scope" | "node" | "open" | "mode" | "route" | EvidenceKey;
export type Place = Partial<Record<Key, string>>;

// The address always names the run on screen, so that a copy of it opens that run. In the tab that follows the newest
// run, and only there, the history's entry says so, and the place has no `run`.
const FOLLOWING = "following";

function read(address: string): Place {
  const [state, hash] = address.split("#", 2);
  const { newest, ...place } = Object.fromEntries(new URLSearchParams(hash)) as Place & { newest?: string };
  return newest && state === FOLLOWING ? { ...place, run: undefined } : place;
}

function current(): string {
  return `${history.state}${location.hash}`;
}

function subscribe(onChange: () => void) {
  addEventListener("hashchange", onChange);
  return () => removeEventListener("hashchange", onChange);
}

export function usePlace(): Place {
  const address = useSyncExternalStore(subscribe, current);
  return useMemo(() => read(address), [address]);
}

export function linkTo(place: Place): string {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
}

function replace(place: Place, followedRunId?: string | null) {
  const isFollowing = followedRunId && !place.run;
  const hash = isFollowing ? `${linkTo({ ...place, run: followedRunId })}&newest=1` : linkTo(place);
  history.replaceState(isFollowing ? FOLLOWING : null, "", hash);
}

/** Changes the selection, without adding to the history. */
export function select(changes: Place) {
  const place = read(current());
  replace({ ...place, ...changes }, place.run ? null : new URLSearchParams(location.hash.slice(1)).get("run"));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Puts the run that is shown into the address, without pinning it in this tab. */
export function useRunInAddress(runId: string | undefined) {
  const place = usePlace();
  useEffect(() => {
    if (runId && !place.run) replace(read(current()), runId);
  }, [runId, place]);
}

/** Zero for anything but a whole number, since an address may hold any text. */
export function wholeNumber(text: string | undefined): number {
  return /^\d{1,15}$/.test(text ?? "") ? Number(text) : 0;
}
