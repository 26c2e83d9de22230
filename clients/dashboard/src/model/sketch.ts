// Turns nodes and edges into boxes and arrows.
import type { Arrow, Box } from "../canvas/picture";
import type { Node, Review } from "../data/api";
import { counted } from "../shell/parts";
import type { Link } from "./relations";
import { baseName, kindOf, markOf, nameOf, whereabouts } from "./words";

const VERBS: Record<string, string> = { "uses-data": "uses", handles: "gives the request to" };

function detailOf(node: Node, files?: number): string {
  if (files !== undefined) return [counted(files, "file"), ...node.frameworks].join(" · ");
  if (node.kind === "file") return node.file.split("/").slice(-3, -1).join("/") || counted(node.endLine, "line");
  if (node.kind === "middleware") return node.form ? `middleware from ${node.form}` : "middleware";
  if (node.kind === "data") return kindOf(node);
  return whereabouts(node) || `${baseName(node.file)}:${node.line}`;
}

function groundsOf(links: Link[]): string {
  const { edge, from, to } = links[0] as Link;
  if (["imports", "depends-on"].includes(edge.kind)) return `${nameOf(from)} → ${nameOf(to)}: ${edge.reason}`;
  const lines = [...new Set(links.map((link) => link.edge.line))].join(", ");
  const given = edge.kind === "calls" && links.length === 1 ? `(${edge.arguments.join(", ")})` : "";
  return `${nameOf(from)} ${VERBS[edge.kind] ?? edge.kind} ${nameOf(to)}${given} at ${from.file}:${lines}. Confidence is ${edge.confidence}: ${edge.reason}.`;
}

export class Sketch {
  readonly boxes = new Map<string, Box>();
  // The id of each node that is drawn -> the id of its box.
  private readonly holders = new Map<string, string>();
  private readonly links = new Map<string, Link>();
  private readonly plainArrows: Arrow[] = [];

  constructor(private readonly review?: Review) {}

  has(id: string): boolean {
    return this.holders.has(id);
  }

  addBox(box: Box) {
    if (this.has(box.id)) return;
    this.boxes.set(box.id, box);
    this.holders.set(box.id, box.id);
  }

  add(node: Node, files?: number) {
    const mark = markOf(node, this.review);
    this.addBox({ id: node.id, kind: node.kind, title: nameOf(node), detail: detailOf(node, files), mark, parts: [] });
  }

  /** Draws a node inside the box of its parent, if that is drawn. Its arrows then begin at that box. */
  addInside(node: Node) {
    const box = this.boxes.get(this.holders.get(node.parentId) ?? "");
    if (!box || this.has(node.id)) return;
    const mark = markOf(node, this.review);
    box.parts.push({ id: node.id, title: nameOf(node), mark: mark?.tone === "bad" ? mark : undefined });
    this.holders.set(node.id, box.id);
  }

  /** Those with an end that is not drawn are left out. */
  connect(links: Link[]) {
    const seen = new Map<string, number>();
    for (const link of links.filter(({ edge }) => edge.kind !== "contains")) {
      // The same edge may be given again from its other end, whereas two calls on a line are given together.
      const key = JSON.stringify(link.edge);
      seen.set(key, (seen.get(key) ?? 0) + 1);
      this.links.set(`${key} ${seen.get(key)}`, link);
    }
  }

  addArrow(arrow: Arrow) {
    this.plainArrows.push(arrow);
  }

  shapes(): { boxes: Box[]; arrows: Arrow[] } {
    const bundles = new Map<string, { source: string; target: string; kind: string; links: Link[] }>();
    for (const link of this.links.values()) {
      const [source, target] = [link.from, link.to].map((node) => this.holders.get(node.id));
      // A function that calls a helper inside itself is not recursive.
      if (!source || !target || (source === target && link.to.id !== target)) continue;
      const key = `${source} ${target} ${link.edge.kind}`;
      if (!bundles.has(key)) bundles.set(key, { source, target, kind: link.edge.kind, links: [] });
      bundles.get(key)?.links.push(link);
    }
    const arrows = [...bundles.values()].map(({ links, ...ends }) => {
      const label = ends.kind === "calls" && links.length > 1 ? `×${links.length}` : "";
      return { ...ends, label, grounds: groundsOf(links) };
    });
    return { boxes: [...this.boxes.values()], arrows: [...arrows, ...this.plainArrows] };
  }
}
