// Gives each box its size and place, and each arrow a route that goes round the boxes.
import type { Rect, XYPosition } from "@xyflow/react";
import type { ElkNode } from "elkjs/lib/elk-api";
import type { Box, Picture } from "./picture";

export interface Layout {
  picture: Picture;
  bounds: Rect;
  places: Map<string, Rect>;
  // One for each of the picture's arrows.
  routes: XYPosition[][];
}

export const MOST_PARTS = 3;

// These mirror canvas.css.
const TITLE_FONT = "600 13px system-ui, sans-serif";
const SMALL_FONT = "12px system-ui, sans-serif";
const MARK_FONT = `600 ${SMALL_FONT}`;
const LINE = 17;
const PART = 26;
const PADDING = { x: 24, y: 12 };
const WIDTH = { least: 110, RIGHT: 184, DOWN: 250 };
// Between layers, with room for an arrow's label.
const GAP = { RIGHT: "40", DOWN: "30" };
// Beyond this many boxes the straightest placement takes too long.
const MOST_PLACED_WITH_CARE = 60;

const OPTIONS = {
  "elk.algorithm": "layered",
  "elk.edgeRouting": "ORTHOGONAL",
  "elk.aspectRatio": "1.1",
  "elk.padding": "[top=0,left=0,bottom=0,right=0]",
  "elk.spacing.nodeNode": "14",
  "elk.spacing.edgeNode": "12",
  "elk.spacing.edgeEdge": "8",
  "elk.spacing.componentComponent": "18",
  "elk.layered.spacing.edgeNodeBetweenLayers": "14",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "6",
  // Boxes keep the order of the code, as a route's middleware must.
  "elk.layered.considerModelOrder.strategy": "NODES_AND_EDGES",
};

const ruler = new OffscreenCanvas(0, 0).getContext("2d") as OffscreenCanvasRenderingContext2D;

function widthOf(text: string | undefined, font: string, gap = 0): number {
  ruler.font = font;
  return text ? Math.ceil(ruler.measureText(text).width) + gap : 0;
}

/** A button in place of one part would save nothing. */
export function shownParts({ parts }: Box) {
  return parts.length > MOST_PARTS ? parts.slice(0, MOST_PARTS - 1) : parts;
}

function sizeOf(box: Box, most: number) {
  const title = widthOf(box.title, TITLE_FONT);
  const widest = Math.max(
    title,
    widthOf(box.detail, SMALL_FONT) + widthOf(box.mark?.text, MARK_FONT, 8),
    ...shownParts(box).map((part) => widthOf(part.title, SMALL_FONT, 16) + widthOf(part.mark?.text, MARK_FONT, 8)),
  );
  const width = Math.min(most, Math.max(WIDTH.least, widest + PADDING.x));
  const lines = (title + PADDING.x > width ? 2 : 1) + (box.detail || box.mark ? 1 : 0);
  return { width, height: PADDING.y + lines * LINE + Math.min(box.parts.length, MOST_PARTS) * PART };
}

function rectOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Rect>): Rect {
  return { x, y, width, height };
}

export async function layOut(picture: Picture): Promise<Layout> {
  const { boxes, arrows, direction } = picture;
  const { default: Elk } = await import("elkjs/lib/elk.bundled.js");
  const placement = boxes.length > MOST_PLACED_WITH_CARE ? "BRANDES_KOEPF" : "NETWORK_SIMPLEX";
  const root: ElkNode = await new Elk().layout({
    id: "root",
    layoutOptions: {
      ...OPTIONS,
      "elk.direction": direction,
      "elk.layered.spacing.nodeNodeBetweenLayers": GAP[direction],
      "elk.layered.nodePlacement.strategy": placement,
    },
    children: boxes.map((box) => ({ id: box.id, ...sizeOf(box, WIDTH[direction]) })),
    edges: arrows.map(({ source, target }, index) => ({ id: `arrow${index}`, sources: [source], targets: [target] })),
  });
  return {
    picture,
    bounds: rectOf(root),
    places: new Map(root.children?.map((child) => [child.id, rectOf(child)])),
    routes: (root.edges ?? []).map(({ sections = [] }) =>
      sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]),
    ),
  };
}
