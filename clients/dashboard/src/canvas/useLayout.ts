// Lays a picture out in the direction that shows most of it.
import type { Dimensions } from "@xyflow/react";
import { useId, useMemo } from "react";
import { useLiveQuery } from "../data/useLiveQuery";
import type { Answer } from "../data/useLiveQuery";
import { offScreen, readable } from "./framing";
import { keptFor } from "./kept";
import { layOut } from "./layout";
import type { Layout } from "./layout";
import type { Picture } from "./picture";
import { useScreen } from "./useCamera";

// Turning a picture is worth it only if that brings in at least this many boxes.
const LEAST_GAIN = 2;

async function bestLayout(picture: Picture, screen: Dimensions, previous?: Layout): Promise<Layout> {
  // A picture never turns under its reader.
  const settled = previous?.picture.subject === picture.subject ? previous.direction : keptFor(picture).direction;
  if (settled && picture.directions.includes(settled)) return layOut(picture, settled);
  const hidden = (layout: Layout) => offScreen(layout, readable(layout, screen), screen).length;
  const [preferred, ...others] = picture.directions;
  let best = await layOut(picture, preferred);
  for (const direction of others) {
    if (hidden(best) < LEAST_GAIN) break;
    const turned = await layOut(picture, direction);
    if (hidden(best) - hidden(turned) >= LEAST_GAIN) best = turned;
  }
  return best;
}

export function useLayout(picture: Picture): Answer<Layout> {
  const screen = useScreen();
  return useLiveQuery<Layout>({
    key: ["layout", useId()],
    revision: useMemo(() => JSON.stringify(picture), [picture]),
    enabled: screen.width > 0,
    load: (previous) => bestLayout(picture, screen, previous),
    pauses: false,
  });
}
