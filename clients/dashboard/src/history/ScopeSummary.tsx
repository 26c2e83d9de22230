import type { PromptCycle } from "../data/api";
import { counted, Status } from "../shell/parts";
import { Listing } from "./lists";
import type { Scope } from "./scope";
import { StepList } from "./StepDetails";
import { isFailure, nameOf, tallyOf } from "./words";

/** Summarises a run, or one agent or workflow in it. */
export function ScopeSummary({ cycle, scope: { agent, workflow, steps } }: { cycle: PromptCycle; scope: Scope }) {
  const filesOf = (kind: string) => [...new Set(steps.flatMap((step) => (step.kind === kind ? step.files : [])))];
  const edits = steps.filter((step) => step.kind === "edit");
  const failures = steps.filter(isFailure);
  const keptEdits = edits.filter((step) => !step.workspace && !step.restoredFiles.length);
  const kept = new Set(keptEdits.flatMap((step) => step.files.filter((path) => !step.revertedFiles.includes(path))));
  const delivered = (cycle.delivery?.files ?? []).filter((file) => !(agent || workflow) || kept.has(file.path));
  const prompt = agent ? cycle.prompts.find((own) => own.id === agent.parentPromptId)?.text : !workflow && cycle.prompt;
  const tokens = (agent ?? workflow)?.tokenUsage ?? cycle.tokens?.totalTokens ?? 0n;
  const facts = [agent?.agentType, agent?.model, workflow?.kind !== "contract" && counted(tokens, "token")];
  return (
    <>
      <h2>{agent ? nameOf(agent) : workflow ? workflow.name || workflow.id : "This run"}</h2>
      <p className="quiet">
        <Status word={(agent ?? workflow ?? cycle).status} /> · {facts.filter(Boolean).join(" · ") || "a contract"}
      </p>
      {agent?.isRequestGuessed && (
        <p>Several subagents were asked for at once. Until this one ends, its name and prompt may be another's.</p>
      )}
      {prompt && <p className="whole-text">{prompt}</p>}
      <p>{tallyOf(steps) || (workflow?.kind === "task" ? "No step is known to be for this task." : "No steps.")}</p>
      {workflow && (
        <>
          <Listing title="Required" lines={[...workflow.expectedSkills, ...workflow.expectedHooks]} />
          <Listing title="Missing" lines={[...workflow.missingSkills, ...workflow.missingHooks]} />
        </>
      )}
      <Listing title="Delivered" lines={delivered.map((file) => file.path)} />
      {failures.length > 0 && (
        <section aria-label="Failures">
          <h3>
            Failures <span className="quiet">{failures.length}</span>
          </h3>
          <StepList steps={failures} />
        </section>
      )}
      {edits.length > 0 && (
        <section aria-label="Edits">
          <h3>
            Edits <span className="quiet">{edits.length}</span>
          </h3>
          <StepList steps={edits} open={edits.length > 3 ? 0 : 3} />
        </section>
      )}
      <Listing title="Files read" lines={filesOf("read")} />
      <Listing title="Files found by a search" lines={filesOf("search")} />
    </>
  );
}
