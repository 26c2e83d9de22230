// What the graph's nodes are called, and what is known of them from tests and from the run.
import type { Mark } from "../canvas/picture";
import type { ChangedStatement, Node, Review } from "../data/api";

const ANONYMOUS = "(anonymous)";

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function nameOf(node: Node): string {
  if (node.kind === "file") return baseName(node.label);
  if (node.kind === "folder") return `${node.label}/`;
  if (node.form === "constructor") return `new ${node.qualifiedName.replace(/\.constructor$/, "")}`;
  return node.label === ANONYMOUS ? node.role : node.qualifiedName || node.label;
}

/** A callback's name says little without the function that it is in. */
export function whereabouts(node: Node): string {
  return node.kind === "function" && node.role && node.within ? `in ${node.within}` : "";
}

export function routeKind(route: Node): "endpoint" | "mount" | "page" {
  return route.label.startsWith("USE ") ? "mount" : route.label.startsWith("PAGE ") ? "page" : "endpoint";
}

export function kindOf(node: Node): string {
  if (node.kind === "route") return routeKind(node);
  if (node.kind === "data") return ["interface", "type", "enum"].includes(node.form) ? node.form : `${node.form} model`;
  return node.kind === "function" && node.form !== "arrow" ? node.form : node.kind;
}

/** The lines of a closed run say nothing about a file that has changed since. */
function describes(review: Review | undefined, file: string): review is Review {
  return review !== undefined && !review.changedSinceClosing.includes(file);
}

export function changesIn(node: Node, review?: Review): ChangedStatement[] {
  const all = describes(review, node.file) ? (review.report?.verdict?.changedStatements ?? []) : [];
  return all.filter(({ file, line }) => file === node.file && node.line <= line && line <= node.endLine);
}

export function isChanged(node: Node, review?: Review): boolean {
  if (node.kind === "folder") return review?.files.some(({ path }) => path.startsWith(`${node.file}/`)) ?? false;
  if (node.kind === "file")
    return review?.files.some((own) => own.path === node.file && own.change !== "unchanged") ?? false;
  return node.kind !== "project" && changesIn(node, review).length > 0;
}

/** The one thing about a node that a reader should know first. */
export function markOf(node: Node, review?: Review): Mark | undefined {
  if (node.problem) return { text: "not read whole", tone: "warn" };
  if (node.neverRan) return { text: "never ran", tone: "bad" };
  if (isChanged(node, review)) return { text: "changed", tone: "warn" };
  if (!node.observed.length) return undefined;
  return node.observed.every((seen) => seen.stale) ? { text: "stale", tone: "plain" } : { text: "ran", tone: "good" };
}
