// What a closed cycle delivered. All of it was stored then, so no later change to the code alters it.
import { useMemo } from "react";
import type { DeliveredFile, DeliverySnapshot, PromptCycle, RunSummary } from "../data/api";
import { UnifiedDiff } from "../evidence/Diff";
import { Badge, counted, Some } from "../shell/parts";
import { Fold, Listing } from "./lists";
import { dayAndTimeOf, nameOf, standingOf } from "./words";

const FILE_START = /^(?=--- (?:a\/.+|\/dev\/null)\n\+\+\+ |Files a\/.+ differ$)/m;
const HEADER = /^--- (?:a\/(.+)|\/dev\/null)\n\+\+\+ (?:b\/(.+)|\/dev\/null)\n/;
// With more files than this, the diffs start folded.
const OPEN_FILES = 3;

/** Each file's hunks, by path. */
function patchesIn(diff: string): Map<string, string> {
  const patches = new Map<string, string>();
  for (const part of diff.split(FILE_START)) {
    const [header, before, after] = HEADER.exec(part) ?? [];
    if (header) patches.set(after ?? before ?? "", part.slice(header.length));
  }
  return patches;
}

export function Delivered({
  run,
  cycle,
  delivery,
}: {
  run: RunSummary;
  cycle: PromptCycle;
  delivery: DeliverySnapshot;
}) {
  const { files } = delivery;
  const patches = useMemo(() => patchesIn(delivery.diff), [delivery.diff]);
  const paths = new Set(files.flatMap((file) => [file.path, file.oldPath]));
  const reverted = new Set(cycle.steps.flatMap((step) => step.revertedFiles).filter((path) => !paths.has(path)));
  const elsewhere = cycle.steps.filter((step) => step.kind === "edit" && step.workspace);
  const edited = new Set(cycle.steps.flatMap((step) => (step.kind === "edit" && !step.workspace ? step.files : [])));
  const { tone, text } = standingOf(run);
  return (
    <div className="delivered" role="region" aria-label="Delivered" tabIndex={0}>
      <h2>
        {files.length ? counted(files.length, "file") : "Nothing"} {run.isInterrupted ? "left edited" : "delivered"}{" "}
        <Badge tone={tone}>{text}</Badge>
      </h2>
      <p className="quiet">
        As it stood when this run closed, {dayAndTimeOf(delivery.capturedAt)}.
        {run.unsettledFiles > 0 && " No stop was allowed, so the session's next run answers for these edits."}
      </p>
      <Some most={100}>
        {files.map((file) => (
          <File
            key={file.path}
            file={file}
            cycle={cycle}
            isInherited={run.ordinal > 1 && !edited.has(file.path)}
            patch={patches.get(file.path)}
            isOpen={files.length <= OPEN_FILES}
          />
        ))}
      </Some>
      <Listing title="Edited and put back" lines={[...reverted]} />
      <Listing
        title="Edited in another checkout"
        lines={[...new Set(elsewhere.flatMap((step) => step.files.map((path) => `${step.workspace}/${path}`)))]}
      />
    </div>
  );
}

interface FileProps {
  file: DeliveredFile;
  cycle: PromptCycle;
  /** A run answers for the edits that an interrupted one has left. */
  isInherited: boolean;
  patch?: string;
  isOpen: boolean;
}

function File({ file, cycle, isInherited, patch, isOpen }: FileProps) {
  const authors = cycle.agents.filter((agent) => file.agentRunIds.includes(agent.id)).map(nameOf);
  const count = (sign: string) => patch?.split("\n").filter((line) => line.startsWith(sign)).length ?? 0;
  return (
    <article aria-label={file.path}>
      <h3>
        <span className={`change change-${file.change}`}>{file.change}</span> {file.path}{" "}
        <span className="quiet">
          {[
            file.oldPath && `from ${file.oldPath}`,
            authors.length && `by ${authors.join(", ")}`,
            isInherited && "edited in an earlier run",
          ]
            .filter(Boolean)
            .join(" · ")}
        </span>
      </h3>
      <Some most={8}>
        {file.nodes.map((node) => (
          <p key={node.id} className="delivered-node">
            <span className="quiet">
              {node.change} {node.kind}
            </span>{" "}
            <b>{node.name}</b> <span className="quiet">line {node.line}</span>{" "}
            {node.change !== "deleted" && (
              <Badge tone={node.isVerified ? "good" : "warn"}>{node.isVerified ? "ran" : "not seen to run"}</Badge>
            )}
          </p>
        ))}
      </Some>
      {file.change !== "renamed" &&
        (patch ? (
          <Fold startsOpen={isOpen} summary={`Diff: +${count("+")} −${count("-")}`}>
            <UnifiedDiff text={patch} />
          </Fold>
        ) : (
          <p className="quiet">The record has no changed lines for it.</p>
        ))}
    </article>
  );
}
