"""A session's subagents. Each belongs to the cycle that spawned it, whenever it does its work."""

from dataclasses import dataclass, field

from proof_replay_server.model.events import Event, EventType
from proof_replay_server.model.session_events import Spawned
from proof_replay_server.model.sessions import AgentRun, Interaction, Prompt, PromptCycle, Workflow

IN_PROGRESS = "in_progress"
_LINKING = (EventType.AGENT_SPAWNED, EventType.TOOL_COMPLETED, EventType.TOOL_FAILED)


@dataclass
class Lane:
    """An agent at work."""

    cycle: PromptCycle
    agent: AgentRun
    prompt: Prompt
    # What it has touched since its tokens were last sampled.
    unsampled: list[Interaction] = field(default_factory=list)
    # The tasks that it has in progress, oldest first. Those that it began with no work between them are one entry.
    tasks: list[list[Workflow]] = field(default_factory=list)
    has_worked_since_task: bool = True
    # The task that its parent was working on when it asked for this agent.
    given_task: Workflow | None = None

    @property
    def task(self) -> Workflow | None:
        """The one that it began last. None if that could be any of several."""
        for together in reversed(self.tasks):
            if in_progress := [task for task in together if task.status == IN_PROGRESS]:
                return in_progress[0] if len(in_progress) == 1 else None
        return self.given_task

    def begin_task(self, task: Workflow) -> None:
        self.tasks = [[own for own in together if own is not task] for together in self.tasks]
        if self.has_worked_since_task:
            self.tasks.append([])
        self.tasks[-1].append(task)
        self.has_worked_since_task = False

    def stop(self, time: str, status: str) -> None:
        self.agent.stopped_at = self.prompt.stopped_at = time
        self.agent.status = self.prompt.status = status


def new_lane(
    cycle: PromptCycle, event: Event, parent: Lane | None, *, text: str, agent_type: str, description: str
) -> Lane:
    key = event.id.removeprefix("fact_")
    prompt = Prompt(
        id=f"prompt_{key}",
        parent_prompt_id=parent.prompt.id if parent else None,
        agent_run_id=f"agent_{key}",
        kind="delegation" if parent else "user",
        text=text,
        started_at=event.timestamp,
    )
    agent = AgentRun(
        id=prompt.agent_run_id,
        parent_agent_run_id=parent.agent.id if parent else None,
        parent_prompt_id=prompt.id,
        agent_type=agent_type,
        description=description,
        started_at=event.timestamp,
    )
    cycle.prompts.append(prompt)
    cycle.agents.append(agent)
    return Lane(cycle, agent, prompt, given_task=parent.task if parent else None)


class Subagents:
    """The call that asks for a subagent and the subagent's own events have different ids, and come in any order."""

    def __init__(self, events: list[Event]) -> None:
        # The end of a call has these two fields as well.
        links = (event.data(Spawned) for event in events if event.type in _LINKING)
        self._child_of = {link.tool_use_id: link.child_id for link in links if link.tool_use_id and link.child_id}
        self._by_call: dict[str, Lane] = {}
        self._by_child: dict[str, Lane] = {}

    def lanes(self) -> list[Lane]:
        return [*self._by_call.values(), *self._by_child.values()]

    def of_call(self, tool_use_id: str) -> Lane | None:
        return self._by_call.get(tool_use_id)

    def of_child(self, child_id: str, main: Lane, event: Event) -> Lane:
        return self._by_child.get(child_id) or self.spawned(Spawned(child_id=child_id), main, event)

    def spawned(self, spawn: Spawned, parent: Lane, event: Event) -> Lane:
        child_id = spawn.child_id or self._child_of.get(spawn.tool_use_id, "")
        lane = self._by_call.get(spawn.tool_use_id) or self._by_child.get(child_id) or self._unclaimed(spawn)
        if lane is None:
            lane = new_lane(parent.cycle, event, parent, text="", agent_type="", description="")
            lane.agent.reconstructed = spawn.reconstructed
        if spawn.tool_use_id:
            self._by_call[spawn.tool_use_id] = lane
        if child_id:
            self._by_child[child_id], lane.agent.external_agent_id = lane, child_id
        lane.agent.agent_type = lane.agent.agent_type or spawn.agent_type
        lane.agent.description = lane.agent.description or spawn.summary
        lane.prompt.text = lane.prompt.text or spawn.prompt
        return lane

    def _unclaimed(self, spawn: Spawned) -> Lane | None:
        """Until its call ends, a new subagent is taken for the oldest one of its type that was asked for."""
        if spawn.tool_use_id or spawn.child_id in self._child_of.values():
            return None
        waiting = [
            lane
            for lane in self._by_call.values()
            if lane.agent.status == "active" and not lane.agent.external_agent_id
        ]
        candidates = [lane for lane in waiting if lane.agent.agent_type == spawn.agent_type] or waiting
        for lane in candidates:
            lane.agent.is_request_guessed |= len(candidates) > 1
        return next(iter(candidates), None)
