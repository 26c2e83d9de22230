// Gives each box its size and place, and each arrow a route that goes round the boxes.
import type { Rect, XYPosition } from "@xyflow/react";
import type { ElkNode } from "elkjs/lib/elk-api";
import { labelPlacer } from "./labels";
import type { Box, Direction, Picture } from "./picture";

export interface Layout {
  picture: Picture;
  direction: Direction;
  bounds: Rect;
  places: Map<string, Rect>;
  // One for each of the picture's arrows.
  routes: XYPosition[][];
  labelPlaces: (XYPosition | undefined)[];
}

export const MOST_PARTS = 3;

// These mirror canvas.css.
const TITLE_FONT = "600 13px system-ui, sans-serif";
const SMALL_FONT = "12px system-ui, sans-serif";
const MARK_FONT = `600 ${SMALL_FONT}`;
const LINE = 17;
const MOST_TITLE_LINES = 4;
const PART = 26;
const PADDING = { x: 20, y: 12 };
// Text that is zoomed may come out a little wider.
const SLACK = 4;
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

/** A title may break after a space, before a slash or a dot, and between the words of a name. */
export function piecesOf(title: string): string[] {
  return title.split(/(?<= )|(?=[/.])|(?<=[a-z])(?=[A-Z])/);
}

/** A piece that is longer than a line begins a new one, and is broken. */
function titleLines(title: string, width: number): number {
  let [lines, line] = [0, ""];
  for (const piece of piecesOf(title)) {
    const fits = line !== "" && widthOf((line + piece).trimEnd(), TITLE_FONT) <= width;
    if (!fits) lines += Math.ceil(widthOf(piece.trimEnd(), TITLE_FONT) / width);
    line = fits ? line + piece : piece;
  }
  return Math.min(lines, MOST_TITLE_LINES);
}

function sizeOf(box: Box, most: number) {
  const widest = Math.max(
    widthOf(box.title, TITLE_FONT),
    widthOf(box.detail, SMALL_FONT) + widthOf(box.mark?.text, MARK_FONT, 8),
    ...shownParts(box).map((part) => widthOf(part.title, SMALL_FONT, 16) + widthOf(part.mark?.text, MARK_FONT, 8)),
  );
  const width = Math.min(most, Math.max(WIDTH.least, widest + PADDING.x + SLACK));
  const lines = titleLines(box.title, width - PADDING.x - SLACK) + (box.detail || box.mark ? 1 : 0);
  return { width, height: PADDING.y + lines * LINE + Math.min(box.parts.length, MOST_PARTS) * PART };
}

function rectOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Rect>): Rect {
  return { x, y, width, height };
}

export async function layOut(picture: Picture, direction: Direction): Promise<Layout> {
  const { boxes, arrows } = picture;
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
  const places = new Map(root.children?.map((child) => [child.id, rectOf(child)]));
  const routes = (root.edges ?? []).map(({ sections = [] }) =>
    sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]),
  );
  const placeLabel = labelPlacer(routes, [...places.values()]);
  const labelPlaces = arrows.map(({ label }, index) => (label ? placeLabel(index) : undefined));
  return { picture, direction, bounds: rectOf(root), places, routes, labelPlaces };
}
