"""Events: the rows of the ledger, and the data of those that the daemon writes."""

from enum import StrEnum

from msgspec import Struct

from proof_replay_server.model.config import Policy

# Versions 1 and 2 are the npm tool's. Version 3 adds `origin` and the hash chain.
EVENT_SCHEMA_VERSION = 3
STATUSES = ("active", "blocked", "changed", "completed", "failed", "observed", "passed", "planned", "running")
FACT_ID_PREFIX = "fact_"


class Origin(StrEnum):
    FACT = "fact"
    CLAIM = "claim"


class EventType(StrEnum):
    TASK_STARTED = "task.started"
    TASK_COMPLETED = "task.completed"
    TASK_BLOCKED = "task.blocked"
    TEST_STARTED = "test.started"
    TEST_COMPLETED = "test.completed"
    NODE_EXECUTED = "node.executed"
    COVERAGE_ADDED = "coverage.added"
    EXCEPTION_RECORDED = "exception.recorded"
    VERIFICATION_PASSED = "verification.passed"
    VERIFICATION_FAILED = "verification.failed"


class NewEvent(Struct, frozen=True, kw_only=True):
    id: str
    run_id: str
    origin: Origin
    type: str
    status: str
    node_ids: tuple[str, ...] = ()
    data_json: str = "{}"


class Event(NewEvent, frozen=True, kw_only=True):
    schema_version: int
    seq: int
    timestamp: str


class TaskStarted(Struct, frozen=True, rename="camel"):
    prompt: str
    policy: Policy
    source_extensions: tuple[str, ...]
    baseline_blob: str
    ignore_rules_blob: str


class TestStarted(Struct, frozen=True, rename="camel"):
    recording_id: str
    command: str
    argv: tuple[str, ...]
    cwd: str
    stage: str
    tree_blob: str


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


class CoverageAdded(Struct, frozen=True, rename="camel"):
    id: str
    summary: str
    executions_blob: str
