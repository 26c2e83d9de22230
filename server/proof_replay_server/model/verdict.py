"""The answer: was the change proven? The fields mirror proof.proto, which explains them."""

from enum import StrEnum

from msgspec import Struct

from proof_replay_server.model.challenge import Challenge
from proof_replay_server.model.changes import ChangedExpectation, StatementKind
from proof_replay_server.model.shortcuts import Shortcut


class State(StrEnum):
    EXECUTED = "executed"
    NOT_EXECUTED = "not_executed"
    NOT_MEASURED = "not_measured"


class ChangeKind(StrEnum):
    # Or a feature.
    FIX = "fix"
    REFACTOR = "refactor"
    NO_CODE = "no-code"
    # Old tests had to change, and no test fails on the old code. It passes only by an exception.
    BEHAVIOUR = "behaviour-change"


class StatementState(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    column: int = 1
    end_line: int = 0
    end_column: int = 0
    state: State
    kind: StatementKind
    text: str
    reason: str | None = None
    tests: tuple[str, ...] = ()
    mechanical: str | None = None


class Check(Struct, frozen=True, kw_only=True, rename="camel"):
    id: str
    label: str
    required: bool
    passed: bool
    evidence_event_id: str | None
    detail: str
    next_step: str | None


class ReproducingTest(Struct, frozen=True, kw_only=True):
    file: str
    name: str
    message: str
    passes_now: bool
    command_level: bool


class Verdict(Struct, frozen=True, kw_only=True):
    run_id: str
    prompt: str
    passed: bool
    proven: bool
    checks: tuple[Check, ...]
    changed_files: tuple[str, ...]
    changed_statements: tuple[StatementState, ...]
    reproducing_tests: tuple[ReproducingTest, ...]
    pre_existing_failures: tuple[str, ...]
    exceptions: tuple[str, ...]
    lowered_policy: tuple[str, ...]
    notes: tuple[str, ...]
    next_step: str | None
    challenge: Challenge | None
    shortcuts: tuple[Shortcut, ...]
    changed_expectations: tuple[ChangedExpectation, ...]
    change_kind: ChangeKind | None = None
    neutral: bool = False
