// The view and the selection, which live in the URL's fragment.
import { useMemo, useSyncExternalStore } from "react";

type Key = "view" | "run" | "scope" | "event" | "at" | "node" | "open" | "mode" | "route";
export type Place = Partial<Record<Key, string>>;

function read(hash: string): Place {
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}

function subscribe(onChange: () => void) {
  addEventListener("hashchange", onChange);
  return () => removeEventListener("hashchange", onChange);
}

export function usePlace(): Place {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => read(hash), [hash]);
}

export function linkTo(place: Place): string {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
}

/** Changes the selection, without adding to the history. */
export function select(changes: Place) {
  history.replaceState(null, "", linkTo({ ...read(location.hash), ...changes }));
  dispatchEvent(new HashChangeEvent("hashchange"));
}
