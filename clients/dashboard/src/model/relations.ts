// What a node has to do with others. These are the questions that `graph callers` and `graph callees` ask.
import { call, Graph } from "../data/api";
import type { Edge, Node, Subgraph } from "../data/api";
import { queryClient } from "../data/useLiveQuery";

const SHARED_MILLISECONDS = 2000;

/** An edge with the nodes at its ends. The place where it is written is in `from`. */
export interface Link {
  edge: Edge;
  from: Node;
  to: Node;
}

export interface Relations {
  node: Node;
  callers: Link[];
  // The callers that are test code, for a node that is not.
  tests: Link[];
  callees: Link[];
  // Its data models, or a file's imports.
  uses: Link[];
  callbacks: Node[];
  isCutOff: boolean;
}

export function linksOf(graph: Subgraph | undefined): Link[] {
  const nodes = new Map(graph?.nodes.map((node) => [node.id, node]));
  return (graph?.edges ?? []).flatMap((edge) => {
    const [from, to] = [nodes.get(edge.source), nodes.get(edge.target)];
    return from && to ? [{ edge, from, to }] : [];
  });
}

/** The picture and the details ask the same, and finding callers is the slowest question. */
export function relationsOf(node: Node, revision: number): Promise<Relations> {
  return queryClient.fetchQuery({
    queryKey: ["relations", node.id, revision],
    queryFn: () => ask(node),
    gcTime: SHARED_MILLISECONDS,
  });
}

async function ask(node: Node): Promise<Relations> {
  const target = node.id;
  const [{ graph: incoming }, { graph: outgoing }, { graph: used }] = await Promise.all([
    call(Graph.method.listCallers, { target }),
    call(Graph.method.listCallees, { target }),
    call(Graph.method.getNeighbourhood, { target, direction: "out", edgeKinds: ["uses-data", "imports"] }),
  ]);
  const isTest = ({ from }: Link) => from.inTestFile && !node.inTestFile;
  const inside = new Set([target]);
  // They come in the order of the file, so a callback follows the one that it is in.
  const callbacks = (outgoing?.nodes ?? []).filter(
    (own) =>
      own.role && own.kind === "function" && node.kind !== "file" && inside.has(own.parentId) && inside.add(own.id),
  );
  return {
    node,
    callers: linksOf(incoming).filter((link) => !isTest(link)),
    tests: linksOf(incoming).filter(isTest),
    // A route's handlers are all on one line, and keep their order.
    callees: linksOf(outgoing).sort((a, b) => a.edge.line - b.edge.line),
    uses: linksOf(used),
    callbacks,
    isCutOff: [incoming, outgoing, used].some((graph) => graph?.truncated),
  };
}

export interface TestFile {
  // Empty for a command that names no test files.
  file: string;
  // 0 if they were not counted.
  calls: number;
  stale: boolean;
}

export function testFilesOf(node: Node): TestFile[] {
  return node.observed.flatMap(({ testFiles, callsByFile, count, stale }) =>
    testFiles.length
      ? testFiles.map((file, index) => ({ file, calls: Number(callsByFile[index] ?? 0), stale }))
      : [{ file: "", calls: Number(count), stale }],
  );
}

/** A file's path names it as its id does. */
export function fileTarget(path: string): string {
  return `./${path}`;
}
