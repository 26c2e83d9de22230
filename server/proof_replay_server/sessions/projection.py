"""A session's events in; the session out."""

from collections.abc import Callable, Sequence

from msgspec import structs

from proof_replay_server.model.events import Event, EventType, RunStarted
from proof_replay_server.model.hook_events import Action
from proof_replay_server.model.session_events import (
    CycleClosed,
    Data,
    Delivery,
    Inspected,
    RunVerified,
    SessionStarted,
    Spawned,
    StopSeen,
    TaskNoted,
    ToolUse,
    UsageAlert,
    UsageSampled,
)
from proof_replay_server.model.sessions import (
    Baseline,
    HookUse,
    Interaction,
    PromptCycle,
    Session,
    SkillUse,
    TokenAlert,
    Tokens,
    Workflow,
)
from proof_replay_server.sessions.agents import IN_PROGRESS, Lane, Subagents, new_lane
from proof_replay_server.sessions.roles import contract_workflows, settle
from proof_replay_server.sessions.steps import Steps

_INSPECTIONS = {Action.READ: "read", Action.SEARCH: "search"}
_CLOSINGS = (EventType.CYCLE_CLOSED, EventType.RUN_COMPLETED)
_ROLES = {"edit": "changed", "execute": "executed"}


def project(
    session_id: str,
    root: str,
    events: list[Event],
    delivery_in: Callable[[str], Delivery],
    failed_tests_in: Callable[[str], Sequence[str]],
    brief_for: str = "",
) -> Session:
    """`events` are the facts of the session and of its runs, oldest first. The two functions take a blob's hash.

    With `brief_for`, the session has only that run's cycle, without its hooks and interactions.
    """
    session = Session(id=session_id, repository_root=root, started_at=events[0].timestamp, tokens=Tokens())
    steps = Steps(failed_tests_in)
    # Interactions are most of the work, and a brief cycle needs them only for its roles, once it has closed.
    detailed = {e.run_id for e in events if not brief_for or (e.run_id == brief_for and e.type in _CLOSINGS)}
    projector = _Projector(session, Subagents(events), steps, detailed)
    for event in events:
        projector.apply(event)
    session.cycles = [cycle for cycle in session.cycles if brief_for in ("", cycle.run_id)]
    # Last, since tokens and a subagent's work may arrive after their cycle has closed.
    for cycle in session.cycles:
        cycle.earlier_agents = steps.earlier_agents(cycle)
        if closing := projector.closings.get(cycle.id):
            settle(cycle, delivery_in(closing.data(CycleClosed).delivery_blob), closing)
        if brief_for:
            cycle.hooks, cycle.interactions = [], []
    return session


class _Projector:
    def __init__(self, session: Session, subagents: Subagents, steps: Steps, detailed_runs: set[str]) -> None:
        self._session = session
        self._subagents = subagents
        self._steps = steps
        self._detailed_runs = detailed_runs
        self._mains: dict[str, Lane] = {}
        self._tasks: dict[str, Workflow] = {}
        self._model: str | None = None
        self.closings: dict[str, Event] = {}

    def apply(self, event: Event) -> None:
        session = self._session
        if event.type == EventType.RUN_STARTED:
            self._open_cycle(event)
        elif event.type == EventType.SESSION_STARTED:
            started = event.data(SessionStarted)
            session.provider, session.external_session_id = started.provider, started.external_session_id
            self._model = started.model or self._model
            session.status, session.ended_at = "active", None
        elif event.type in (EventType.SESSION_ENDED, EventType.SESSION_DETACHED):
            session.status = "completed" if event.type == EventType.SESSION_ENDED else "detached"
            session.ended_at = event.timestamp
            self._end_work(event)
        elif main := self._mains.get(event.run_id):
            data = event.data(Data)
            lane = self._subagents.of_child(data.agent_id, main, event) if data.agent_id else main
            if data.hook and main.cycle.run_id in self._detailed_runs:
                main.cycle.hooks.append(
                    HookUse(
                        id=f"hook_{event.seq}",
                        hook=data.hook,
                        agent_run_id=lane.agent.id,
                        invoked_at=event.timestamp,
                        evidence_event_id=event.id,
                    )
                )
            lane = self._steps.caller_of(event) or lane
            self._steps.apply(event, lane)
            if event.node_ids and lane.cycle.run_id in self._detailed_runs:
                _note_interactions(event, lane)
            self._apply_activity(event, lane)
            self._apply_ending(event, main)

    def _end_work(self, event: Event) -> None:
        """No hook will tell how the work that is still going on ends."""
        self._steps.abandon_all()
        for lane in self._subagents.lanes():
            if lane.agent.status == "active":
                lane.stop(event.timestamp, "interrupted")

    def _open_cycle(self, event: Event) -> None:
        session, started = self._session, event.data(RunStarted)
        cycle = PromptCycle(
            id=event.run_id.replace("run_", "cycle_", 1),
            run_id=event.run_id,
            ordinal=len(session.cycles) + 1,
            parent_cycle_id=session.cycles[-1].id if session.cycles else None,
            prompt=started.prompt,
            started_at=event.timestamp,
            baseline=Baseline(event.timestamp, started.baseline_blob),
            tokens=Tokens(),
        )
        cycle.workflows = contract_workflows(started.cycle.contracts if started.cycle else (), cycle)
        main = new_lane(cycle, event, None, text=started.prompt, agent_type="main", description="Main coding agent")
        main.agent.external_agent_id, main.agent.model = session.external_session_id, self._model
        self._mains[event.run_id] = main
        session.cycles.append(cycle)
        session.status, session.ended_at = "active", None

    def _apply_activity(self, event: Event, lane: Lane) -> None:
        match event.type:
            case EventType.SKILL_INVOKED | EventType.SKILL_FAILED:
                use = SkillUse(
                    skill=event.data(Data).summary,
                    agent_run_id=lane.agent.id,
                    invoked_at=event.timestamp,
                    status=event.status,
                    evidence_event_id=event.id,
                )
                lane.cycle.skills.append(use)
            case EventType.AGENT_SPAWNED:
                spawn = event.data(Spawned)
                child = self._subagents.spawned(spawn, lane, event)
                if child.agent.reconstructed and child.agent.status == "active":
                    child.agent.status = child.prompt.status = "observed"
            case EventType.AGENT_COMPLETED:
                lane.stop(event.timestamp, event.status)
            case EventType.TOOL_COMPLETED | EventType.TOOL_FAILED | EventType.TOOL_ABANDONED:
                ended = event.data(ToolUse)
                if asked_for := self._subagents.of_call(ended.tool_use_id):
                    asked_for.agent.model = ended.model or None
                    if event.type != EventType.TOOL_COMPLETED and not asked_for.agent.external_agent_id:
                        asked_for.stop(event.timestamp, "failed")
            case EventType.WORKFLOW_TASK_CREATED | EventType.WORKFLOW_TASK_UPDATED | EventType.WORKFLOW_TASK_STOPPED:
                self._note_task(event, lane)
            case EventType.USAGE_SAMPLED:
                self._allocate(event.data(UsageSampled), lane)
            case EventType.USAGE_ALERT:
                self._session.alerts.append(alert_of(event))

    def _apply_ending(self, event: Event, main: Lane) -> None:
        cycle = main.cycle
        is_manual = self._session.provider == "manual"
        is_manual_end = is_manual and event.type == EventType.RUN_COMPLETED
        if event.type == EventType.AGENT_STOPPED:
            standing = event.data(StopSeen).standing
            cycle.standing = standing.value if standing else None
        elif event.type == EventType.VERIFICATION_PASSED and is_manual:
            cycle.standing = event.data(RunVerified).standing.value
        elif event.type == EventType.CYCLE_CLOSED or is_manual_end:
            closed = event.data(CycleClosed)
            cycle.status, cycle.stopped_at = "completed" if closed.is_settled else "interrupted", event.timestamp
            main.stop(event.timestamp, cycle.status)
            self.closings[cycle.id] = event
            if is_manual_end:
                self._session.status, self._session.ended_at = "completed", event.timestamp

    def _note_task(self, event: Event, lane: Lane) -> None:
        noted = event.data(TaskNoted)
        if noted.task_id not in self._tasks:
            self._tasks[noted.task_id] = Workflow(id=noted.task_id, kind="task", name="", started_at=event.timestamp)
        task = self._tasks[noted.task_id]
        if not any(own is task for own in lane.cycle.workflows):
            lane.cycle.workflows.append(task)
        task.name = noted.summary or task.name
        task.status = "stopped" if event.type == EventType.WORKFLOW_TASK_STOPPED else noted.task_status or task.status
        task.stopped_at = event.timestamp if task.status in ("stopped", "completed", "deleted") else None
        if noted.task_status == IN_PROGRESS:
            lane.begin_task(task)
        self._steps.note_task(lane, task)

    def _allocate(self, sample: UsageSampled, lane: Lane) -> None:
        total = sample.increase.total
        # What was used before the record began belongs to the session, and to none of its cycles.
        for tokens in (self._session.tokens, *([] if sample.is_backlog else [lane.cycle.tokens])):
            for name, count in {**structs.asdict(sample.increase), "total_tokens": total}.items():
                setattr(tokens, name, getattr(tokens, name) + count)
        if sample.is_backlog and lane.agent.agent_type == "main":
            return
        lane.agent.token_usage += total
        if task := lane.task:
            task.token_usage += total
        for index, entry in enumerate([] if sample.is_backlog else lane.unsampled):
            share, rest = divmod(total, len(lane.unsampled))
            entry.tokens, entry.token_attribution = share + (index < rest), "allocated"
        lane.unsampled = []


def alert_of(event: Event) -> TokenAlert:
    alert = event.data(UsageAlert)
    return TokenAlert(
        event_id=event.id, kind=alert.kind, tokens=alert.tokens, threshold=alert.threshold, raised_at=event.timestamp
    )


def _note_interactions(event: Event, lane: Lane) -> None:
    match event.type:
        case EventType.NODE_INSPECTED:
            inspected = event.data(Inspected)
            _interact(event, lane, _INSPECTIONS.get(inspected.action, "reference"), inspected.tool)
        case EventType.FILE_CHANGED:
            _interact(event, lane, "edit", "it changed during a tool call")
        case EventType.NODE_EXECUTED:
            _interact(event, lane, "execute", "V8 saw it run")


def _interact(event: Event, lane: Lane, operation: str, reason: str) -> None:
    entries = [
        Interaction(
            id=f"interaction_{event.seq}_{index}",
            node_id=node_id,
            event_id=event.id,
            prompt_id=lane.prompt.id,
            agent_run_id=lane.agent.id,
            operation=operation,
            role=_ROLES.get(operation, "touched"),
            reason=reason,
            observed_at=event.timestamp,
        )
        for index, node_id in enumerate(event.node_ids)
    ]
    lane.cycle.interactions += entries
    if operation != "execute":
        lane.unsampled += entries
