// The lists in a node's details.
import type { ReactNode } from "react";
import { MarkView } from "../canvas/shapes";
import type { Node, Review } from "../data/api";
import { counted, Some } from "../shell/parts";
import { NodeLink } from "./navigation";
import { fileTarget, testFilesOf } from "./relations";
import type { Link } from "./relations";
import { baseName, kindOf, markOf, nameOf, whereabouts } from "./words";

const MOST_ROWS = 6;

export function Section({
  title,
  most = MOST_ROWS,
  children,
}: {
  title: string;
  most?: number;
  children: ReactNode[];
}) {
  return (
    children.length > 0 && (
      <section aria-label={title}>
        <h3>
          {title} <span className="quiet">{children.length.toLocaleString("en")}</span>
        </h3>
        <Some most={most}>{children}</Some>
      </section>
    )
  );
}

export function Texts({ title, lines }: { title: string; lines: string[] }) {
  return (
    <Section title={title}>
      {lines.filter(Boolean).map((line, index) => (
        <code key={index}>{line}</code>
      ))}
    </Section>
  );
}

export function NodeName({ node, review }: { node: Node; review?: Review }) {
  return (
    <span className="row-head">
      <span>
        <b>{nameOf(node)}</b> <span className="quiet">{whereabouts(node)}</span>
      </span>
      <MarkView mark={markOf(node, review)} />
    </span>
  );
}

/** A path breaks best after a slash. */
export function Path({ file, line }: { file: string; line?: number }) {
  return (
    <span className="path quiet">
      {`${file}${line ? `:${line}` : ""}`.split(/(?<=\/)/).map((segment, index) => (
        <span key={index}>{segment}</span>
      ))}
    </span>
  );
}

/** One row for each call. `end` says which of its two nodes the row is about. */
export function Links({
  title,
  links,
  end,
  of,
  review,
}: {
  title: string;
  links: Link[];
  end: "from" | "to";
  of: Node;
  review?: Review;
}) {
  return (
    <Section title={title}>
      {links.map((link, index) => {
        const { edge, from } = link;
        return (
          <NodeLink key={index} id={link[end].id}>
            <NodeName node={link[end]} review={review} />
            {edge.kind === "calls" && edge.arguments.length > 0 && (
              <code className="given" title={edge.arguments.join(", ")}>
                ({edge.arguments.join(", ")})
              </code>
            )}
            <Path file={from.file} line={edge.line || from.line} />
            {end === "to" && from.id !== of.id && <span className="quiet">in the {nameOf(from)}</span>}
            {edge.confidence !== "high" && (
              <span className="quiet">
                {edge.confidence} confidence: {edge.reason}
              </span>
            )}
          </NodeLink>
        );
      })}
    </Section>
  );
}

export function Nodes({
  title,
  nodes,
  most,
  review,
}: {
  title: string;
  nodes: Node[];
  most?: number;
  review?: Review;
}) {
  return (
    <Section title={title} most={most}>
      {nodes.map((node) => (
        <NodeLink key={node.id} id={node.id}>
          <NodeName node={node} review={review} />
          {node.kind === "file" && <Path file={node.file} />}
          {!["project", "folder", "file"].includes(node.kind) && (
            <span className="quiet">
              {kindOf(node)} · {baseName(node.file)}:{node.line}
            </span>
          )}
        </NodeLink>
      ))}
    </Section>
  );
}

export function TestFiles({ node }: { node: Node }) {
  return (
    <Section title="Ran under">
      {testFilesOf(node).map(({ file, calls, stale }, index) => {
        const count = `${calls ? counted(calls, "call") : "ran"}${stale ? ", stale" : ""}`;
        const row = (
          <span className="row-head">
            <Path file={file || "a command"} />
            <MarkView mark={{ text: count, tone: stale ? "plain" : "good" }} />
          </span>
        );
        return file ? (
          <NodeLink key={index} id={fileTarget(file)}>
            {row}
          </NodeLink>
        ) : (
          row
        );
      })}
    </Section>
  );
}
