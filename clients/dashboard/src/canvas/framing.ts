// Which part of a picture is on screen.
import type { Dimensions, Rect, Viewport } from "@xyflow/react";
import type { Layout } from "./layout";
import { boxWith } from "./picture";

// The smallest text of a picture is 12 px, and this leaves just over 11 of them.
const READABLE_ZOOM = 0.92;
const MARGIN = 14;

export const SIDES = { left: [1, 0], right: [-1, 0], above: [0, 1], below: [0, -1] } as const;
export type Side = keyof typeof SIDES;

function zoomToFit(bounds: Rect, screen: Dimensions): number {
  return Math.min(1, (screen.width - 2 * MARGIN) / bounds.width, (screen.height - 2 * MARGIN) / bounds.height);
}

/** Along an axis where the picture is too long, `focus` is as near the middle as it can be with no room wasted. */
function framed(bounds: Rect, focus: Rect, screen: Dimensions, zoom: number): Viewport {
  function offset(axis: "x" | "y", length: "width" | "height") {
    const spare = screen[length] - bounds[length] * zoom;
    if (spare >= 0) return spare / 2;
    const centred = screen[length] / 2 - (focus[axis] + focus[length] / 2) * zoom;
    return Math.min(MARGIN, Math.max(spare - MARGIN, centred));
  }
  return { x: Math.round(offset("x", "width")), y: Math.round(offset("y", "height")), zoom };
}

export function whole({ bounds }: Layout, screen: Dimensions): Viewport {
  return framed(bounds, bounds, screen, zoomToFit(bounds, screen));
}

/** The whole picture if that can be read, or else the part around a box. */
export function readable({ bounds, places, picture }: Layout, screen: Dimensions, id?: string): Viewport {
  const focus = places.get(id ?? picture.boxes[0]?.id ?? "") ?? bounds;
  return framed(bounds, focus, screen, Math.max(READABLE_ZOOM, zoomToFit(bounds, screen)));
}

/** How far a box sticks out at each side of the screen. */
function overhang(place: Rect, { x, y, zoom }: Viewport, screen: Dimensions): Record<Side, number> {
  const [left, top] = [x + place.x * zoom, y + place.y * zoom];
  return {
    left: -left,
    right: left + place.width * zoom - screen.width,
    above: -top,
    below: top + place.height * zoom - screen.height,
  };
}

/** The side of each box that is not wholly on screen. */
export function offScreen({ places }: Layout, viewport: Viewport, screen: Dimensions): Side[] {
  return [...places.values()].flatMap((place) => {
    const sides = Object.entries(overhang(place, viewport, screen)).filter(([, length]) => length > 1);
    return sides
      .sort((a, b) => b[1] - a[1])
      .slice(0, 1)
      .map(([side]) => side as Side);
  });
}

/** Moves no further than it takes to show a box whole. */
export function revealing(place: Rect, viewport: Viewport, screen: Dimensions): Viewport {
  const out = overhang(place, viewport, screen);
  const past = (side: Side) => (out[side] > 0 ? out[side] + 3 * MARGIN : 0);
  return { ...viewport, x: viewport.x + past("left") - past("right"), y: viewport.y + past("above") - past("below") };
}

/** Brings in the nearest box that is off screen at one side, with what lies around it. */
export function towards(side: Side, layout: Layout, viewport: Viewport, screen: Dimensions): Viewport {
  const distance = (place: Rect) =>
    Object.values(overhang(place, viewport, screen)).reduce((sum, length) => sum + Math.max(0, length), 0);
  const [nearest] = [...layout.places.values()]
    .filter((place) => overhang(place, viewport, screen)[side] > 1)
    .sort((a, b) => distance(a) - distance(b));
  return nearest ? framed(layout.bounds, nearest, screen, viewport.zoom) : viewport;
}

/**
 * Keeps the first of some boxes that both layouts have at its place on screen. If the first of all is a cap, that has
 * moved to the end of what it opened, or is gone. Then its column stays in place, and the next box at its height.
 */
export function carriedOver(viewport: Viewport, from: Layout, to: Layout, ids: (string | undefined)[]): Viewport {
  const isCap = boxWith(from.picture, ids[0])?.kind === "more";
  const cap = isCap ? from.places.get(ids[0] ?? "") : undefined;
  const moves = ids.slice(cap ? 1 : 0).flatMap((id = "") => {
    const [before, after] = [from.places.get(id), to.places.get(id)];
    return before && after ? [{ before, x: before.x - after.x, y: before.y - after.y }] : [];
  });
  const [first] = moves;
  if (!first) return viewport;
  const inColumn = cap && moves.find(({ before }) => before.x < cap.x + cap.width && cap.x < before.x + before.width);
  const { x, y, zoom } = viewport;
  return { x: x + (inColumn ?? first).x * zoom, y: y + first.y * zoom, zoom };
}
