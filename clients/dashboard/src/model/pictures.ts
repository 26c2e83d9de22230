// The three pictures: what a place holds, what is around a function, and what a route leads to.
import type { Picture } from "../canvas/picture";
import type { GetContentsResponse, Node, Review, Subgraph } from "../data/api";
import { counted } from "../shell/parts";
import { fileTarget, linksOf, testFilesOf } from "./relations";
import type { Link, Relations } from "./relations";
import { Sketch } from "./sketch";
import { withoutImplied } from "./untangling";
import { baseName } from "./words";

/** How often the cap of each id has been opened. */
export type Opened = (capId: string) => number;

export interface Drawing extends Omit<Picture, "subject" | "address"> {
  // How many boxes the cap `MORE_BOXES` leaves out.
  leftOut: number;
  // How many arrows the cap `MORE_ARROWS` leaves out.
  implied?: number;
}

export const MORE_BOXES = "more:boxes";
export const MORE_ARROWS = "more:arrows";
const MOST_ARROWS = 24;
const MOST_BOXES = 16;
const MOST_OF_A_ROUTE = 24;
const MOST_NEIGHBOURS = 7;
const STEP = 24;

function limitOf(base: number, capId: string, opened: Opened): number {
  return base + STEP * (2 ** Math.min(opened(capId), 10) - 1);
}

export function isCap(id: string): boolean {
  return id.startsWith("more:");
}

/** The nodes of a file, a folder, a project or the workspace, with the best connected first. */
export function contentsDrawing({ graph, fileCounts }: GetContentsResponse, opened: Opened, review?: Review): Drawing {
  const [nodes, links] = [graph?.nodes ?? [], linksOf(graph)];
  const kinds = new Map(nodes.map((node) => [node.id, node.kind]));
  const isInner = (node: Node) =>
    ["function", "test"].includes(kinds.get(node.parentId) ?? "") && node.kind !== "class";
  const weights = new Map(Object.entries(fileCounts));
  for (const pair of new Set(links.map(({ from, to }) => `${from.id} ${to.id}`))) {
    for (const id of pair.split(" ")) weights.set(id, (weights.get(id) ?? 0) + 1);
  }
  const weightOf = (node: Node) =>
    (node.inTestFile || node.kind === "data" ? 0.1 : 1) * (1 + (weights.get(node.id) ?? 0));
  const ranked = nodes.filter((node) => !isInner(node)).sort((a, b) => weightOf(b) - weightOf(a));
  const sketch = new Sketch(review);
  for (const node of ranked.slice(0, limitOf(MOST_BOXES, MORE_BOXES, opened))) sketch.add(node, fileCounts[node.id]);
  for (const node of nodes.filter(isInner)) sketch.addInside(node);
  sketch.connect(links);
  const { boxes, arrows } = sketch.shapes();
  const isTangled = arrows.length > MOST_ARROWS && arrows.every(({ kind }) => ["imports", "depends-on"].includes(kind));
  const shown = isTangled && !opened(MORE_ARROWS) ? withoutImplied(arrows) : arrows;
  const [leftOut, implied] = [ranked.length - boxes.length, arrows.length - shown.length];
  return { boxes, arrows: shown, directions: ["DOWN", "RIGHT"], leftOut, implied };
}

/** Each node between its callers and its callees. Tests have caps of their own, so they crowd out no caller. */
export function neighbourhoodDrawing(expanded: Relations[], opened: Opened, review?: Review): Drawing {
  const sketch = new Sketch(review);
  for (const { node } of expanded) sketch.add(node);
  for (const { node, callers, tests, callees, uses, callbacks } of expanded) {
    /** Draws some of a group, and one box for the rest. `noun` gives that box's words for a count. */
    function some<T>(
      items: T[],
      most: number,
      end: "source" | "target",
      kind: string,
      noun: string,
      draw: (item: T) => void,
    ) {
      const id = `more:${noun}:${node.id}`;
      const limit = limitOf(most, id, opened);
      const shown = items.length > limit + 1 ? items.slice(0, limit) : items;
      shown.forEach(draw);
      if (shown.length === items.length) return;
      const title = counted(items.length - shown.length, shown.length ? `more ${noun}` : noun);
      sketch.addBox({ id, kind: "more", title, detail: "click to show", parts: [] });
      sketch.addArrow({ source: node.id, target: node.id, [end]: id, kind, label: "", grounds: title });
    }
    function neighbours(links: Link[], most: number, end: "source" | "target", noun: string) {
      const ends = links.map((link) => (end === "source" ? link.from : link.to)).filter((own) => !sketch.has(own.id));
      const distinct = [...new Map(ends.map((own) => [own.id, own])).values()];
      some(distinct, most, end, links[0]?.edge.kind ?? "", noun, (own) => sketch.add(own));
      sketch.connect(links);
    }
    for (const callback of callbacks) sketch.addInside(callback);
    // The callers of a class call its constructor.
    for (const { to } of [...callers, ...tests]) sketch.addInside(to);
    neighbours(callers, MOST_NEIGHBOURS, "source", node.kind === "data" ? "user" : "caller");
    neighbours(callees, MOST_NEIGHBOURS, "target", "callee");
    neighbours(uses, 2, "target", "data model");
    neighbours(tests, 0, "source", "calling test");
    const ran = testFilesOf(node).filter(({ file }) => file);
    some(ran, 0, "source", "ran", "test file", ({ file, calls, stale }) => {
      const grounds = `It ran under ${file}${calls ? `, with ${counted(calls, "call")}` : ""}${stale ? ". That is stale" : ""}.`;
      sketch.addBox({
        id: fileTarget(file),
        kind: "test",
        title: baseName(file),
        detail: stale ? "test file, stale" : "test file",
        parts: [],
      });
      sketch.addArrow({ source: fileTarget(file), target: node.id, kind: "ran", label: "", grounds });
    });
  }
  return { ...sketch.shapes(), directions: ["RIGHT"], leftOut: 0 };
}

/** The nodes come nearest first. The types that a data model only mentions wait behind the cap. */
export function downstreamDrawing(graph: Subgraph | undefined, opened: Opened, review?: Review): Drawing {
  const [nodes, links] = [graph?.nodes ?? [], linksOf(graph)];
  const targets = (own: Link[]) => new Set(own.map(({ to }) => to.id));
  const wanted = opened(MORE_BOXES) ? links : links.filter(({ from }) => from.kind !== "data");
  const inner = targets(links.filter(({ edge }) => edge.kind === "contains"));
  const reached = targets(wanted);
  const outer = nodes.filter((node) => !inner.has(node.id));
  const sketch = new Sketch(review);
  const nearest = outer.filter((node, index) => index === 0 || reached.has(node.id));
  for (const node of nearest.slice(0, limitOf(MOST_OF_A_ROUTE, MORE_BOXES, opened))) sketch.add(node);
  for (const node of nodes.filter((own) => inner.has(own.id))) sketch.addInside(node);
  sketch.connect(links);
  return { ...sketch.shapes(), directions: ["DOWN", "RIGHT"], leftOut: outer.length - sketch.boxes.size };
}
