import type { Arrow } from "../canvas/picture";

/**
 * Leaves out each import for which there is a longer way through other boxes. Only ways that lead on towards the most
 * imported boxes count, since in a cycle every import would stand in for every other.
 */
export function withoutImplied(arrows: Arrow[]): Arrow[] {
  const depths = new Map<string, number>();
  for (const { source, target } of arrows) {
    depths.set(source, (depths.get(source) ?? 0) - 1).set(target, (depths.get(target) ?? 0) + 1);
  }
  const next = new Map<string, string[]>();
  for (const { source, target } of arrows) {
    if ((depths.get(source) ?? 0) < (depths.get(target) ?? 0)) next.set(source, [...(next.get(source) ?? []), target]);
  }
  function beyondNeighbours(id: string): Set<string> {
    const reached = new Set(next.get(id)?.flatMap((own) => next.get(own) ?? []));
    for (const own of reached) for (const other of next.get(own) ?? []) reached.add(other);
    return reached;
  }
  const beyond = new Map([...next.keys()].map((id) => [id, beyondNeighbours(id)]));
  return arrows.filter(({ source, target }) => !beyond.get(source)?.has(target));
}
