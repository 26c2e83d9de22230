// What the user has chosen about alarms. The gateway changes nothing, so it is kept in the browser, for all tabs.
import { useMemo, useSyncExternalStore } from "react";

export interface Choices {
  isEnabled: boolean;
  /** The event ids of the alerts for which a notification was sent. */
  fired: string[];
  dismissed: string[];
}

const KEY = "proof-replay-token-alerts";
const MOST_IDS = 20_000;

function parse(text: string | null): Choices {
  return { isEnabled: false, fired: [], dismissed: [], ...(JSON.parse(text ?? "{}") as Partial<Choices>) };
}

function subscribe(onChange: () => void) {
  addEventListener("storage", onChange);
  return () => removeEventListener("storage", onChange);
}

export function useChoices(): Choices {
  const text = useSyncExternalStore(subscribe, () => localStorage.getItem(KEY));
  return useMemo(() => parse(text), [text]);
}

/** `change` gets what is stored now, which another tab may have just written. */
export function choose(change: (old: Choices) => Partial<Choices>) {
  const old = parse(localStorage.getItem(KEY));
  const { isEnabled, fired, dismissed } = { ...old, ...change(old) };
  const kept = { isEnabled, fired: fired.slice(-MOST_IDS), dismissed: dismissed.slice(-MOST_IDS) };
  localStorage.setItem(KEY, JSON.stringify(kept));
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent("storage"));
}
