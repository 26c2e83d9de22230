// Queries that follow the daemon's stream of events.
import { QueryClient, useQuery } from "@tanstack/react-query";
import { Unreachable } from "./api";
import { useContact } from "./useLive";

export interface Answer<T> {
  data?: T;
  error?: string;
  /** The revision has changed, and the answer for it is still to come. */
  isOutdated?: boolean;
}

interface Options<T> {
  /** Says what is loaded. With a new key, the answer is empty until that has loaded. */
  key: readonly unknown[];
  load: (previous?: T) => Promise<T>;
  /** When this changes, the data is loaded again, and the old answer stays on screen meanwhile. */
  revision?: string | number;
  enabled?: boolean;
  /** Whether to pause after each load for as long as it took, so that a busy agent cannot overload the daemon. */
  pauses?: boolean;
}

interface Loaded<T> extends Answer<T> {
  revision?: string | number;
  pauseUntil: number;
  wasUnreachable?: boolean;
}

const RETRY_MILLISECONDS = 1000;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The stream says when to load again. It is not followed for a view that is closed, so nothing is kept for one.
      staleTime: Infinity,
      gcTime: 0,
      refetchIntervalInBackground: true,
      // The gateway is on this machine, and answers even when the browser is offline.
      networkMode: "always",
      // Comparing a run's events with the last answer would walk all of them for each new one.
      structuralSharing: false,
    },
  },
});

/**
 * One load runs at a time, and one more follows if the revision changed meanwhile. Invalidating the query would not do:
 * that either restarts the load, which under a busy agent would never end, or misses the last change.
 */
export function useLiveQuery<T>({ key, load, revision, enabled = true, pauses = true }: Options<T>): Answer<T> {
  const isLive = useContact() === "live";
  const { data: loaded } = useQuery<Loaded<T>>({
    queryKey: key,
    enabled,
    queryFn: async ({ client }) => {
      const previous = client.getQueryData<Loaded<T>>(key)?.data;
      const start = performance.now();
      // A failure is part of the answer, since a thrown one would give way to "Loading…" during each new attempt.
      const answer = await load(previous).then(
        (data) => ({ data }),
        (error: Error) => ({ data: previous, error: error.message, wasUnreachable: error instanceof Unreachable }),
      );
      const end = performance.now();
      return { ...answer, revision, pauseUntil: pauses ? end + (end - start) : 0 };
    },
    refetchInterval: ({ state: { data, fetchStatus } }) => {
      if (!data || fetchStatus !== "idle") return false;
      if (data.revision !== revision) return Math.max(1, data.pauseUntil - performance.now());
      return Boolean(data.wasUnreachable) && isLive && RETRY_MILLISECONDS;
    },
  });
  return enabled && loaded ? { data: loaded.data, error: loaded.error, isOutdated: loaded.revision !== revision } : {};
}
