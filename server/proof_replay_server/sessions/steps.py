"""Turns events into steps: one for each thing that an agent did, however many events record it."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from proof_replay_server.model.commands import CheckOutcome
from proof_replay_server.model.events import Event, EventType, TestCompleted
from proof_replay_server.model.hook_events import Action
from proof_replay_server.model.session_events import (
    CallElsewhere,
    CycleClosed,
    Data,
    FilesChanged,
    Inspected,
    StopSeen,
    ToolUse,
)
from proof_replay_server.model.sessions import EarlierAgent, PromptCycle, Step, StepTests, Workflow
from proof_replay_server.sessions.agents import Lane
from proof_replay_server.sessions.reverts import Reverts

_TEXT_LENGTH = 300
_MOST_NAMES = 20
_KINDS = {Action.SHELL: "command", Action.INERT: "tool", Action.UNKNOWN: "tool"}
_CALL_STATUSES: dict[str, str] = {
    EventType.TOOL_PREPARED: "running",
    EventType.TOOL_BACKGROUNDED: "background",
    EventType.TOOL_COMPLETED: "completed",
    EventType.TOOL_FAILED: "failed",
    EventType.TOOL_ABANDONED: "abandoned",
}
# The kind and the status of each event that is a step by itself.
_WHOLE_STEPS: dict[str, tuple[str, str]] = {
    EventType.STOP_BLOCKED: ("stop", "blocked"),
    EventType.STOP_DEFERRED: ("stop", "deferred"),
    EventType.AGENT_STOPPED: ("stop", "completed"),
    EventType.AGENT_COMPLETED: ("stop", "completed"),
    EventType.RUN_BLOCKED: ("stop", "blocked"),
    EventType.RUN_COMPLETED: ("stop", "completed"),
    EventType.CHALLENGE_COMPLETED: ("challenge", "completed"),
    EventType.RECORD_GAP: ("note", "completed"),
}
# The command line causes these, and does not know which agent has called it.
_OF_OUR_COMMANDS = (EventType.CHALLENGE_COMPLETED, EventType.RUN_BLOCKED, EventType.RUN_COMPLETED)


class _Call(NamedTuple):
    use: ToolUse
    lane: Lane
    step: Step


class Steps:
    def __init__(self, failed_tests_in: Callable[[str], Sequence[str]]) -> None:
        self._failed_tests_in = failed_tests_in
        # Those that may still end, by their id.
        self._calls: dict[str, _Call] = {}
        self._reverts = Reverts()
        # By agent. What a call has read is stored just before its end, and does not name the call.
        self._inspections: dict[str, Inspected] = {}
        # By call, for those whose start was not seen.
        self._edit_steps: dict[str, Step] = {}
        # For each run, how many steps the agents of earlier ones began in it.
        self._late_steps: dict[str, Counter[str]] = {}
        self._lanes: dict[str, Lane] = {}

    def caller_of(self, event: Event) -> Lane | None:
        """The agent behind an event that names none, if just one call can have caused it."""
        if event.type == EventType.TEST_COMPLETED:
            call = self._call_behind(event.data(TestCompleted))
            return call.lane if call else None
        if event.type in _OF_OUR_COMMANDS:
            lanes = [call.lane for call in self._calls.values() if "proof-replay" in call.use.command]
            return lanes[0] if len(lanes) == 1 else None
        return None

    def apply(self, event: Event, lane: Lane) -> None:
        if event.type in _CALL_STATUSES:
            self._note_call(event, lane)
        elif event.type in _WHOLE_STEPS:
            self._add(event, lane, *_WHOLE_STEPS[event.type], _outcome_of(event))
        elif event.type == EventType.NODE_INSPECTED:
            self._inspections[lane.agent.id] = event.data(Inspected)
        elif event.type == EventType.FILE_CHANGED:
            self._note_edit(event, lane)
        elif event.type == EventType.TEST_COMPLETED:
            self._note_tests(event, lane)
        elif event.type == EventType.TOOL_ELSEWHERE:
            self._note_elsewhere(event, lane)
        elif event.type == EventType.CYCLE_CLOSED:
            closed = event.data(CycleClosed)
            if closed.is_settled:
                self._reverts = Reverts()
            else:
                self._add(event, lane, "stop", "abandoned", closed.summary)

    def note_task(self, lane: Lane, task: Workflow) -> None:
        """Words the call that has just created or updated a task."""
        calls = (call for call in self._calls.values() if call.lane is lane and call.step.kind == "task")
        if call := next((call for call in calls if not call.step.workflow_id), None):
            state = "planned" if task.status == "active" else task.status.replace("_", " ")
            call.step.text, call.step.workflow_id = f"{task.name or task.id}: {state}"[:_TEXT_LENGTH], task.id

    def abandon_all(self) -> None:
        for call in self._calls.values():
            call.step.status = "failed" if call.step.status == "failed" else "abandoned"

    def earlier_agents(self, cycle: PromptCycle) -> list[EarlierAgent]:
        counts = self._late_steps.get(cycle.run_id, Counter())
        return [
            EarlierAgent(
                run_id=lane.cycle.run_id,
                agent_run_id=lane.agent.id,
                description=lane.agent.description or lane.agent.agent_type,
                steps=counts[lane.agent.id],
            )
            for lane in map(self._lanes.__getitem__, counts)
        ]

    def _add(self, event: Event, lane: Lane, kind: str, status: str, text: str) -> Step:
        task = lane.task if kind != "task" else None
        step = Step(
            seq=event.seq,
            agent_run_id=lane.agent.id,
            kind=kind,
            status=status,
            text=text[:_TEXT_LENGTH],
            started_at=event.timestamp,
            event_seqs=[event.seq],
            workflow_id=task.id if task else "",
        )
        lane.cycle.steps.append(step)
        lane.has_worked_since_task |= kind != "task"
        if event.run_id != lane.cycle.run_id:
            self._lanes[lane.agent.id] = lane
            self._late_steps.setdefault(event.run_id, Counter())[lane.agent.id] += 1
        return step

    def _note_call(self, event: Event, lane: Lane) -> None:
        use, status = event.data(ToolUse), _CALL_STATUSES[event.type]
        call = None if status == "running" else self._calls.get(use.tool_use_id)
        if call is None:
            # An edit whose start was not seen has its step already.
            step = self._edit_steps.pop(use.tool_use_id, None) or self._add(event, lane, _kind_of(use), status, "")
            step.text = step.text or _text_of(use)[:_TEXT_LENGTH]
            call = self._calls[use.tool_use_id] = _Call(use, lane, step)
        step = call.step
        if (inspected := self._inspections.pop(lane.agent.id, None)) and step.kind in ("read", "search"):
            step.files = list(inspected.files)
        # A search that finds nothing exits with 1.
        if step.kind == "search" and use.exit_code == 1:
            status = "completed"
        # A pipe may hide the exit code of a check that failed.
        has_failed = step.status == "failed" or any(check.outcome is CheckOutcome.FAILED for check in use.checks)
        step.status = "failed" if has_failed else status
        step.exit_code = use.exit_code
        if event.type in (EventType.TOOL_COMPLETED, EventType.TOOL_FAILED):
            step.event_seqs = [*(seq for seq in step.event_seqs if seq != event.seq), event.seq]
            del self._calls[use.tool_use_id]
        elif status == "abandoned" and use.action is not Action.SHELL:
            del self._calls[use.tool_use_id]

    def _note_edit(self, event: Event, lane: Lane) -> None:
        changed = event.data(FilesChanged)
        call = self._calls.get(changed.tool_use_id)
        if call and call.step.kind == "edit":
            step = call.step
            step.event_seqs.append(event.seq)
        else:
            step = self._add(event, lane, "edit", "completed", "")
            self._edit_steps |= {} if call else {changed.tool_use_id: step}
        step.files, step.text = list(changed.files), ", ".join(changed.files)[:_TEXT_LENGTH]
        self._reverts.note(step, changed)

    def _note_tests(self, event: Event, lane: Lane) -> None:
        completed = event.data(TestCompleted)
        call = self._call_behind(completed)
        status = "failed" if event.status == "failed" else "completed"
        # A second runner of one command, or a second pass in watch mode, is a step of its own.
        if call and call.step.tests is None:
            step = call.step
            step.kind, step.status = "test", status if status == "failed" else step.status
            step.event_seqs.append(event.seq)
        else:
            step = self._add(event, lane, "test", status, call.use.command if call else completed.command)
            step.exit_code = completed.exit_code
        runs = completed.test_runs
        step.tests = StepTests(
            passed=sum(run.summary.passed for run in runs),
            failed=sum(run.summary.failed for run in runs),
            skipped=sum(run.summary.skipped for run in runs),
            failed_names=[name for run in runs if run.summary.failed for name in self._failed_tests_in(run.blob)],
        )
        del step.tests.failed_names[_MOST_NAMES:]

    def _call_behind(self, completed: TestCompleted) -> _Call | None:
        if completed.tool_use_id:
            return self._calls.get(completed.tool_use_id)
        # Version 0.5.0 noted no call.
        calls = [call for call in self._calls.values() if call.use.command and call.use.label == completed.command]
        return calls[0] if len(calls) == 1 else None

    def _note_elsewhere(self, event: Event, lane: Lane) -> None:
        noted = event.data(CallElsewhere)
        kind = "test" if noted.is_test else _KINDS.get(noted.action, noted.action.value)
        status = "failed" if event.status == "failed" else "background" if noted.in_background else "completed"
        step = self._add(event, lane, kind, status, noted.text or ", ".join(noted.files) or noted.tool)
        step.files = list(noted.files) if kind != "search" and status != "failed" else []
        step.exit_code, step.workspace = noted.exit_code, noted.workspace


def _kind_of(use: ToolUse) -> str:
    if use.first_test:
        return "test"
    if use.action is Action.SHELL and use.reading.is_read_only and (use.reading.is_search or use.files):
        return "search" if use.reading.is_search else "read"
    return _KINDS.get(use.action, use.action.value)


def _text_of(use: ToolUse) -> str:
    if _kind_of(use) in ("tool", "task"):
        return use.summary
    return use.command or use.summary.removeprefix(use.tool).strip() or use.tool


def _outcome_of(event: Event) -> str:
    if event.type == EventType.STOP_BLOCKED:
        return event.data(StopSeen).message.partition("\n\n")[2].partition("\n")[0] or event.data(Data).summary
    return event.data(Data).summary
