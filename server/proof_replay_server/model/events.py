"""Events: the rows of the ledger, and the data of those that the daemon writes."""

from enum import StrEnum
from typing import TypeVar

from msgspec import Struct, json

from proof_replay_server.model.config import Policy, StopPolicy, TokenMonitoring, WorkflowContract
from proof_replay_server.model.purpose import Purpose

T = TypeVar("T")

# Versions 1 and 2 are the npm tool's. Version 3 adds `origin` and the hash chain.
EVENT_SCHEMA_VERSION = 3
STATUSES = ("active", "blocked", "changed", "completed", "failed", "observed", "passed", "planned", "running")
FACT_ID_PREFIX = "fact_"
IMPORTED_ID_PREFIX = "imported_"


class Origin(StrEnum):
    FACT = "fact"
    CLAIM = "claim"


class EventType(StrEnum):
    # These three keep the names under which they were released.
    RUN_STARTED = "task.started"
    RUN_COMPLETED = "task.completed"
    RUN_BLOCKED = "task.blocked"
    TEST_STARTED = "test.started"
    TEST_COMPLETED = "test.completed"
    NODE_EXECUTED = "node.executed"
    COVERAGE_ADDED = "coverage.added"
    TRIAL_COMPLETED = "trial.completed"
    CHALLENGE_COMPLETED = "challenge.completed"
    EXCEPTION_RECORDED = "exception.recorded"
    VERIFICATION_PASSED = "verification.passed"
    VERIFICATION_FAILED = "verification.failed"
    RUN_COLLECTED = "run.collected"
    # In a session's own chain.
    SESSION_STARTED = "session.started"
    SESSION_ENDED = "session.ended"
    SESSION_ATTACHED = "session.attached"
    SESSION_DETACHED = "session.detached"
    CYCLE_OPENED = "cycle.opened"
    # In the run of a prompt cycle.
    CYCLE_CLOSED = "cycle.closed"
    HOOK_INVOKED = "hook.invoked"
    TESTS_CARRIED = "test.carried"
    TESTS_CORRECTED = "test.corrected"
    RECORD_GAP = "record.gap"
    AGENT_PROMPTED = "agent.prompted"
    AGENT_SPAWNED = "agent.spawned"
    AGENT_COMPLETED = "agent.completed"
    AGENT_STOPPED = "agent.stopped"
    TOOL_PREPARED = "tool.prepared"
    TOOL_BACKGROUNDED = "tool.backgrounded"
    TOOL_COMPLETED = "tool.completed"
    TOOL_FAILED = "tool.failed"
    TOOL_ABANDONED = "tool.abandoned"
    TOOL_ELSEWHERE = "tool.elsewhere"
    NODE_INSPECTED = "node.inspected"
    FILE_CHANGED = "file.changed"
    SKILL_INVOKED = "skill.invoked"
    SKILL_FAILED = "skill.failed"
    WORKFLOW_TASK_CREATED = "workflow.task.created"
    WORKFLOW_TASK_UPDATED = "workflow.task.updated"
    WORKFLOW_TASK_STOPPED = "workflow.task.stopped"
    STOP_BLOCKED = "stop.blocked"
    STOP_DEFERRED = "stop.deferred"
    USAGE_SAMPLED = "usage.sampled"
    USAGE_ALERT = "usage.alert"


class NewEvent(Struct, frozen=True, kw_only=True):
    id: str
    run_id: str
    origin: Origin
    type: str
    status: str
    node_ids: tuple[str, ...] = ()
    data_json: str = "{}"
    # Empty for the moment at which it is stored.
    timestamp: str = ""


class Event(NewEvent, frozen=True, kw_only=True):
    schema_version: int
    seq: int

    def data(self, kind: type[T]) -> T:
        return json.decode(self.data_json, type=kind)


class CarriedTestRun(Struct, frozen=True, rename="camel"):
    """A test run of an earlier cycle, restated against this one's baseline."""

    blob: str
    event_id: str


class Cycle(Struct, frozen=True, kw_only=True, rename="camel"):
    """What makes a run one prompt cycle of an agent."""

    session_id: str
    stop_policy: StopPolicy
    token_monitoring: TokenMonitoring
    contracts: tuple[WorkflowContract, ...]
    carried: tuple[CarriedTestRun, ...]
    # Why the defaults stand in for the project's settings.
    config_problem: str
    # The files that the session had edited, and no stop had settled, when this cycle began. None in 0.5.0.
    inherited_edits: tuple[str, ...] | None = None


class RunStarted(Struct, frozen=True, rename="camel"):
    prompt: str
    policy: Policy
    source_extensions: tuple[str, ...]
    baseline_blob: str
    ignore_rules_blob: str
    cycle: Cycle | None = None
    # 0.5.0 stored none.
    purpose: Purpose = Purpose.TASK


class TestStarted(Struct, frozen=True, rename="camel"):
    recording_id: str
    command: str
    argv: tuple[str, ...]
    cwd: str
    stage: str
    tree_blob: str
    # In an agent's shell, each runner is a recording of its own, and `command` is what the agent typed.
    is_ambient: bool = False
    # The agent's call that started it, and the subagent that made the call.
    tool_use_id: str = ""
    agent_id: str = ""


class TestRunSummary(Struct, frozen=True, rename="camel"):
    id: str
    runner: str
    passed: int
    failed: int
    skipped: int
    finished: bool
    warnings: tuple[str, ...]


class StoredTestRun(Struct, frozen=True, rename="camel"):
    summary: TestRunSummary
    blob: str
    executions_blob: str


class TestCompleted(Struct, frozen=True, rename="camel"):
    recording_id: str
    command: str
    stage: str
    exit_code: int | None
    test_runs: tuple[StoredTestRun, ...]
    tool_use_id: str = ""
    agent_id: str = ""


class CoverageAdded(Struct, frozen=True, rename="camel"):
    id: str
    summary: str
    executions_blob: str


class TrialCompleted(Struct, frozen=True, rename="camel"):
    summary: str
    trial_blob: str
    result_blob: str
    # For a trial with probes in the source: a test run that has their hits, and that counts for nothing else.
    measured_blob: str = ""


class ChallengeCompleted(Struct, frozen=True, rename="camel"):
    summary: str
    tree_blob: str
    challenge_blob: str
    # Today's tests on the old code, with only the failures that were confirmed.
    test_run_blobs: tuple[str, ...]
    # The command on the untouched baseline, if that was tried.
    survey_blobs: tuple[str, ...] = ()
