// Finds a place for an arrow's label where it cannot be taken for another arrow's.
import type { Rect, XYPosition } from "@xyflow/react";

// From the middle of a label to its side, and a little more.
const ROOM = 11;
const ARROWHEAD = 8;
// Of a straight part's length, from the middle outwards.
const SHARES = [0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95];

function straightParts(route: XYPosition[]): Rect[] {
  return route.slice(1).map((to, index) => {
    const from = route[index] ?? to;
    const [width, height] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
    return { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width, height };
  });
}

function gap(a: Rect, b: Rect): number {
  return Math.max(0, a.x - b.x - b.width, b.x - a.x - a.width, a.y - b.y - b.height, b.y - a.y - a.height);
}

/** Gives the place on the route of an index that is clearest of the boxes, the other routes and its own head. */
export function labelPlacer(routes: XYPosition[][], boxes: Rect[]): (index: number) => XYPosition | undefined {
  const parts = routes.map(straightParts);
  return (index) => {
    const { x = 0, y = 0 } = routes[index]?.at(-1) ?? {};
    const head = { x: x - ARROWHEAD, y: y - ARROWHEAD, width: 2 * ARROWHEAD, height: 2 * ARROWHEAD };
    const obstacles = [head, ...boxes, ...parts.filter((_, other) => other !== index).flat()];
    const longestFirst = [...(parts[index] ?? [])].sort((a, b) => b.width + b.height - a.width - a.height);
    const places = longestFirst.flatMap((part) => {
      const near = obstacles.filter((obstacle) => gap(part, obstacle) < ROOM);
      return SHARES.map((share) => {
        const point = { x: part.x + part.width * share, y: part.y + part.height * share, width: 0, height: 0 };
        return { ...point, room: Math.min(ROOM, ...near.map((obstacle) => gap(point, obstacle))) };
      });
    });
    return places.sort((a, b) => b.room - a.room)[0];
  };
}
