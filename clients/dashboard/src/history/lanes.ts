// Lays out a cycle's steps. Time runs down, and each agent has a lane for as long as it works. A card's place depends
// only on earlier steps, so new ones move no others.
import type { AgentRun, Step } from "../data/api";
import { markOf } from "./words";

export const NAMED_TESTS = 3;
const LABEL_HEIGHT = 50;
const CARD_HEIGHT = 46;
const NAME_HEIGHT = 18;
const GAP = 6;
// A card begins this much below the one before it in another lane, so that their order can be seen.
const STAGGER = 14;
const GROUPS: Record<string, string> = {
  read: "look",
  search: "look",
  edit: "edit",
  command: "command",
  task: "task",
  tool: "tool",
  note: "note",
};

/** One step, or a run of like ones. */
export interface Card {
  steps: [Step, ...Step[]];
  top: number;
  height: number;
}

export interface Lane {
  agent: AgentRun;
  column: number;
  top: number;
  bottom: number;
  cards: Card[];
}

export interface Layout {
  lanes: Lane[];
  columns: number;
  height: number;
}

/** A step that has something to say for itself, such as a failure or a revert, is never folded away. */
function groupOf(step: Step): string | undefined {
  const group = GROUPS[step.kind];
  // A read or an edit ends in a moment. As a card of its own meanwhile, it would make the lane jump.
  const isQuiet = !markOf(step) || (step.status === "running" && group !== "command");
  return group && isQuiet ? `${group} ${group === "task" ? "" : step.workflowId} ${step.workspace}` : undefined;
}

function heightOf({ tests }: Step): number {
  const names = Math.min(tests?.failedNames.length ?? 0, NAMED_TESTS);
  return CARD_HEIGHT + NAME_HEIGHT * (names + (names && tests && tests.failed > names ? 1 : 0));
}

export function layOut(agents: AgentRun[], steps: Step[]): Layout {
  const lastSteps = new Map(steps.map((step) => [step.agentRunId, step]));
  const waiting = new Map(agents.map((agent) => [agent.id, agent]));
  const lanes = new Map<string, Lane>();
  const columns: Lane[] = [];
  let latestTop = 0;

  function isOver({ agent, cards }: Lane): boolean {
    const hasAllSteps = cards.at(-1)?.steps.at(-1) === lastSteps.get(agent.id);
    return agent.parentAgentRunId !== undefined && agent.status !== "active" && hasAllSteps;
  }
  function open(agent: AgentRun) {
    const free = columns.findIndex(isOver);
    const column = free < 0 ? columns.length : free;
    const top = Math.max(latestTop, columns[column] ? columns[column].bottom + 2 * GAP : 0);
    lanes.set(agent.id, (columns[column] = { agent, column, top, bottom: top + LABEL_HEIGHT, cards: [] }));
    waiting.delete(agent.id);
  }

  for (const step of steps) {
    for (const agent of waiting.values()) {
      // The call that asks for a subagent comes first, though the two have the same time.
      if (agent.id === step.agentRunId || (agent.startedAt < step.startedAt && step.kind !== "spawn")) open(agent);
    }
    const lane = lanes.get(step.agentRunId);
    if (!lane) continue;
    const [last, group] = [lane.cards.at(-1), groupOf(step)];
    if (last && group && group === groupOf(last.steps[0])) {
      last.steps.push(step);
      continue;
    }
    latestTop = Math.max(lane.bottom, latestTop + STAGGER);
    lane.cards.push({ steps: [step], top: latestTop, height: heightOf(step) });
    lane.bottom = latestTop + heightOf(step) + GAP;
  }
  for (const agent of waiting.values()) open(agent);

  const height = Math.max(0, ...columns.map((lane) => lane.bottom));
  for (const lane of columns) if (!isOver(lane)) lane.bottom = height;
  return { lanes: [...lanes.values()], columns: columns.length, height };
}
