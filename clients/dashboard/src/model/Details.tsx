import { useEffect } from "react";
import type { ReactNode } from "react";
import { call, Graph } from "../data/api";
import type { Node, Review } from "../data/api";
import { select, usePlace } from "../data/place";
import { useLiveQuery } from "../data/useLiveQuery";
import { Badge, Waiting } from "../shell/parts";
import { PlaceLink } from "../shell/places";
import { follow, lastingId, whyGone } from "./following";
import type { Followed } from "./following";
import { Links, Nodes, Path, Section, TestFiles, Texts } from "./lists";
import { relationsOf } from "./relations";
import type { Relations } from "./relations";
import { changesIn, kindOf, nameOf, whereabouts } from "./words";

interface Props {
  id: string;
  revision: number;
  review?: Review;
  // What the picture is of. A rename of that is told while another node is selected, too.
  subject?: Followed;
  // What can be done with the node in this view.
  actions?: ReactNode;
}

const INCOMING: Record<string, string> = {
  file: "Imported by",
  data: "Used by",
  route: "Requested by",
  middleware: "Routes",
};
const STATES: Record<string, string> = { executed: "ran", not_executed: "never ran", not_measured: "not measured" };
const MOST_HELD = 30;

async function load(id: string, revision: number): Promise<Followed & { relations?: Relations; held: Node[] }> {
  const followed = await follow(id);
  const { node, trail } = followed;
  if (!node) return { ...followed, held: [] };
  const isFolder = ["project", "folder"].includes(node.kind);
  const target = isFolder || node.kind === "file" ? node.id : trail.at(-1)?.id;
  const [relations, { graph }] = await Promise.all([
    isFolder ? undefined : relationsOf(node, revision),
    call(Graph.method.getContents, { target, withoutEdges: true }),
  ]);
  const inside = new Set([node.id]);
  // A file lists its top level, whereas a function lists all that its box holds.
  const isHeld = (own: Node) => inside.has(own.parentId) && (node.kind === "file" || inside.add(own.id));
  return { ...followed, relations, held: graph?.nodes.filter((own) => isFolder || isHeld(own)) ?? [] };
}

function Gone({ was, namesakes }: Followed) {
  return (
    <>
      <p className="notice" role="status">
        {whyGone(was)}
      </p>
      <Nodes title="Of the same name" nodes={namesakes} />
    </>
  );
}

function Changes({ node, review }: { node: Node; review?: Review }) {
  return (
    <Section title="Changed in this run">
      {changesIn(node, review).map(({ file, line, text, state }, index) => (
        <span key={index} className="row">
          <code>{text}</code>
          <span className="quiet">
            <PlaceLink file={file} line={line}>
              line {line}
            </PlaceLink>{" "}
            · {review?.awaitsTests ? "no test has run since" : STATES[state]}
          </span>
        </span>
      ))}
    </Section>
  );
}

function Related({ relations, review }: { relations: Relations; review?: Review }) {
  const { node, callers, callees, tests, uses, isCutOff } = relations;
  const common = { of: node, review };
  return (
    <>
      {isCutOff && <p className="notice">These lists stop at 2,000 nodes, as those of the command line do.</p>}
      <Links title={INCOMING[node.kind] ?? "Callers"} links={callers} end="from" {...common} />
      {node.kind === "function" && !node.role && !callers.length && (
        <p className="quiet">No caller is known{tests.length > 0 && " outside the tests"}.</p>
      )}
      <Links title={node.kind === "route" ? "Handlers, in order" : "Callees"} links={callees} end="to" {...common} />
      <Links title={node.kind === "file" ? "Imports" : "Data models"} links={uses} end="to" {...common} />
      <TestFiles node={node} />
      <Links title="Tests" links={tests} end="from" {...common} />
    </>
  );
}

export function Details({ id, revision, review, subject, actions }: Props) {
  const { node: selected } = usePlace();
  const query = useLiveQuery({
    key: ["details", lastingId(id)],
    revision: `${revision} ${id}`,
    load: () => load(id, revision),
  });
  const { node, was, relations, held = [] } = query.data ?? {};
  const renamedTo = selected === id && was?.id === id ? node?.id : undefined;
  useEffect(() => {
    if (renamedTo) select({ node: renamedTo });
  }, [renamedTo]);

  return (
    <section className="details" aria-label="Details" tabIndex={0} key={lastingId(id)}>
      {subject?.node && subject.was && lastingId(subject.node.id) !== lastingId(id) && (
        <p className="notice" role="status">
          {nameOf(subject.node)} has taken the place of {nameOf(subject.was)}.
        </p>
      )}
      {!query.data && <Waiting query={query} />}
      {query.data && !node && <Gone {...query.data} />}
      {node && (
        <>
          {was && (
            <p className="notice" role="status">
              This has taken the place of {nameOf(was)}.
            </p>
          )}
          <h2>{nameOf(node)}</h2>
          <p className="quiet">
            {[...node.modifiers, kindOf(node)].join(" ")} {whereabouts(node)}
            {node.packageManager && `· ${node.packageManager}`}
            {node.kind === "middleware" && node.form && `from ${node.form}`}
            {node.kind === "route" && [node.form, node.role].filter(Boolean).map((text) => ` · ${text}`)}
          </p>
          <p>
            <PlaceLink file={node.file} line={relations && node.line}>
              <Path file={node.file} line={relations && node.kind !== "file" ? node.line : undefined} />
            </PlaceLink>
          </p>
          {node.neverRan && <Badge tone="bad">Never ran in a recorded test</Badge>}
          {node.problem && <p className="notice">{node.problem}</p>}
          {actions && <p className="actions">{actions}</p>}
          {node.kind === "function" && (
            <code className="signature">
              ({node.parameters.join(", ")}){node.returnType && `: ${node.returnType}`}
            </code>
          )}
          <Texts title="Fields" lines={node.fields} />
          {relations && <Changes node={node} review={review} />}
          {relations && <Related relations={relations} review={review} />}
          <Texts title="Frameworks" lines={node.frameworks} />
          <Texts title="Entry files" lines={node.entryFiles} />
          <Nodes title="Contains" nodes={held} most={relations ? undefined : MOST_HELD} review={review} />
        </>
      )}
    </section>
  );
}
