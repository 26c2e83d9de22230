import { useEffect, useRef, useState } from "react";

export interface Query<T> {
  data?: T;
  error?: string;
}

/**
 * Loads anew when `revision` moves, and keeps the old answer meanwhile. Another `key` is another question.
 * One load runs at a time, and with `rests` it is followed by a pause as long as itself, so a busy agent cannot
 * swamp the daemon.
 */
export function useQuery<T>(
  key: string | undefined,
  revision: unknown,
  load: (previous?: T) => Promise<T>,
  rests = true,
): Query<T> {
  const [answer, setAnswer] = useState<Query<T> & { key?: string }>({});
  const latest = useRef(load);
  const reload = useRef(() => {});
  useEffect(() => {
    latest.current = load;
  });
  useEffect(() => {
    let [isWanted, isBusy, isDue] = [key !== undefined, false, false];
    let data: T | undefined;
    async function work() {
      for (isBusy = true; isDue && isWanted;) {
        isDue = false;
        const start = performance.now();
        try {
          data = await latest.current(data);
          if (isWanted) setAnswer({ key, data });
        } catch (error) {
          if (isWanted) setAnswer({ key, data, error: (error as Error).message });
        }
        if (rests && isDue) await new Promise((done) => setTimeout(done, performance.now() - start));
      }
      isBusy = false;
    }
    reload.current = () => {
      isDue = true;
      if (!isBusy) void work();
    };
    return () => {
      isWanted = false;
    };
  }, [key, rests]);
  useEffect(() => reload.current(), [key, revision]);
  return answer.key === key ? answer : {};
}
