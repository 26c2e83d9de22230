// The part of a cycle that the sidebar has chosen: an agent, a workflow, or all of it.
import type { AgentRun, PromptCycle, Step, Workflow } from "../data/api";

export interface Scope {
  agent?: AgentRun;
  workflow?: Workflow;
  steps: Step[];
}

export function scopeOf(cycle: PromptCycle, id?: string): Scope {
  const agent = cycle.agents.find((own) => own.id === id || own.parentPromptId === id);
  const workflow = cycle.workflows.find((own) => own.id === id);
  if (agent) return { agent, steps: cycle.steps.filter((step) => step.agentRunId === agent.id) };
  if (workflow) return { workflow, steps: cycle.steps.filter((step) => isFor(workflow, step)) };
  return { steps: cycle.steps };
}

/** A contract asks for skills, not for work, so only those are its steps. A plugin's skill is called `plugin:name`. */
function isFor(workflow: Workflow, step: Step): boolean {
  if (workflow.kind === "task") return step.workflowId === workflow.id;
  const names = [step.text, step.text.split(":").at(-1)];
  return step.kind === "skill" && workflow.expectedSkills.some((skill) => names.includes(skill));
}
