// A rename gives a node another id. This finds it again, from what its file held when it was last seen.
import { call, Graph } from "../data/api";
import type { Node } from "../data/api";
import { baseName, nameOf } from "./words";

export interface Followed {
  // Undefined if it is gone.
  node?: Node;
  // What is around it, outermost first. For a node that is gone, what was.
  trail: Node[];
  // How it was last seen, if it has been renamed or is gone.
  was?: Node;
  // For a node that is gone, those of its name elsewhere.
  namesakes: Node[];
}

interface Sighting {
  node: Node;
  trail: Node[];
  fileMates: Set<string>;
}

const sightings = new Map<string, Sighting>();
// The new id -> the node that it took the place of.
const predecessors = new Map<string, Node>();
const firstIds = new Map<string, string>();

/** The same through any number of renames. */
export function lastingId(id: string): string {
  return firstIds.get(id) ?? id;
}

export function whyGone(was: Node | undefined): string {
  const fact = was ? `${nameOf(was)} is no longer in ${was.file}.` : "That is no longer in the code.";
  return `${fact} It was deleted, moved or renamed.`;
}

async function contentsOf(target: string) {
  const { trail, graph } = await call(Graph.method.getContents, { target, withoutEdges: true });
  return { trail, nodes: graph?.nodes ?? [] };
}

async function fileMatesOf(trail: Node[]): Promise<Node[]> {
  const file = trail.at(-1);
  return file?.kind === "file" ? (await contentsOf(file.id)).nodes : [];
}

/** Only a node that is new can be the successor: after a deletion, the next one moves up to the same line. */
function successorOf({ node, fileMates }: Sighting, now: Node[]): Node | undefined {
  const fresh = now.filter(
    (own) => !fileMates.has(own.id) && own.kind === node.kind && own.parameters.join() === node.parameters.join(),
  );
  const inPlace = fresh.filter((own) => own.line === node.line);
  const found = inPlace.length ? inPlace : fresh.filter((own) => own.endLine - own.line === node.endLine - node.line);
  return found.length === 1 ? found[0] : undefined;
}

async function namesakesOf(gone: Node): Promise<Node[]> {
  const { graph } = await call(Graph.method.search, {
    text: gone.qualifiedName || baseName(gone.label),
    kinds: [gone.kind],
  });
  return graph?.nodes.filter((node) => nameOf(node) === nameOf(gone)) ?? [];
}

export async function follow(id: string): Promise<Followed> {
  const { trail } = await contentsOf(id);
  const node = trail.pop();
  if (node) {
    sightings.set(id, { node, trail, fileMates: new Set((await fileMatesOf(trail)).map((own) => own.id)) });
    return { node, trail, was: predecessors.get(id), namesakes: [] };
  }
  const last = sightings.get(id);
  if (!last) return { trail: [], namesakes: [] };
  const successor = successorOf(last, await fileMatesOf(last.trail));
  if (!successor) return { trail: last.trail, was: last.node, namesakes: await namesakesOf(last.node) };
  predecessors.set(successor.id, last.node);
  firstIds.set(successor.id, lastingId(id));
  return follow(successor.id);
}
