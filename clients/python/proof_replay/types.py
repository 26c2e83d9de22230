"""What the daemon answers, as plain data. The files in proto/ explain each field."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class DaemonStatus:
    pid: int
    socket: str
    root: str
    version: str
    started_at: str
    watcher_problem: str
    files: int
    functions: int
    files_to_index: int
    problems: list[str]


@dataclass
class Imported:
    added: int
    known: int
    run_ids: list[str]
    warnings: list[str]


@dataclass
class Collected:
    runs: int
    blobs: int
    freed_bytes: int


@dataclass
class Scan:
    files: int
    functions: int
    tests: int
    statements: int
    warnings: list[str]


@dataclass
class StartedRun:
    run_id: str
    warnings: list[str]


@dataclass
class Event:
    schema_version: int
    id: str
    seq: int
    timestamp: str
    run_id: str
    origin: str
    type: str
    status: str
    node_ids: list[str]
    data: dict[str, Any]


@dataclass
class TestRunSummary:
    id: str
    runner: str
    passed: int
    failed: int
    skipped: int
    finished: bool
    warnings: list[str]


@dataclass
class AddedCoverage:
    id: str
    files: int
    functions: int
    warnings: list[str]


@dataclass
class TestResult:
    file: str
    name: list[str]
    outcome: str
    message: str


@dataclass
class Execution:
    node_id: str
    kind: str
    label: str
    file: str
    line: int
    count: int
    test_files: list[str]


@dataclass
class Check:
    id: str
    label: str
    required: bool
    passed: bool
    evidence_event_id: str | None
    detail: str
    next_step: str | None


@dataclass
class ChangedStatement:
    file: str
    line: int
    state: str
    kind: str
    text: str
    reason: str | None
    tests: list[str]
    column: int = 1
    mechanical: str | None = None


@dataclass
class ReproducingTest:
    file: str
    name: str
    message: str
    passes_now: bool
    command_level: bool


@dataclass
class FailingTest:
    file: str
    name: str
    message: str


@dataclass
class Mutant:
    file: str
    line: int
    operator: str
    before: str
    after: str
    state: str
    detail: str


@dataclass
class Measurement:
    ran: int
    unrun: list[str]
    unmeasured: list[str]
    reason: str


@dataclass
class Challenge:
    command: str
    detects: bool
    detecting_tests: list[FailingTest]
    broken_tests: list[FailingTest]
    flaky_tests: list[str]
    mutated: bool
    mutants: list[Mutant]
    notes: list[str]
    problem: str
    old_tests_problem: str = ""
    passing_old_files: list[str] = field(default_factory=list)
    measurement: Measurement | None = None

    def mutants_in(self, state: str) -> list[Mutant]:
        return [mutant for mutant in self.mutants if mutant.state == state]


@dataclass
class Shortcut:
    file: str
    line: int
    kind: str
    message: str


@dataclass
class ChangedExpectation:
    file: str
    line: int
    test: str
    old: str
    new: str


@dataclass
class Verdict:
    run_id: str
    prompt: str
    passed: bool
    proven: bool
    checks: list[Check]
    changed_files: list[str]
    changed_statements: list[ChangedStatement]
    reproducing_tests: list[ReproducingTest]
    pre_existing_failures: list[str]
    exceptions: list[str]
    lowered_policy: list[str]
    notes: list[str]
    next_step: str | None
    challenge: Challenge | None
    shortcuts: list[Shortcut] = field(default_factory=list)
    changed_expectations: list[ChangedExpectation] = field(default_factory=list)
    change_kind: str | None = None
    neutral: bool = False


@dataclass
class Progress:
    """The trial of a challenge that is about to run."""

    step: str
    command: list[str]
    mutants_done: int
    mutants_total: int


@dataclass
class DiffLine:
    kind: str
    old_line: int
    new_line: int
    text: str
    state: str


@dataclass
class FileDiff:
    path: str
    kind: str
    change: str
    lines: list[DiffLine]
    omitted: str


@dataclass
class ProofLine:
    text: str
    state: str
    reason: str


@dataclass
class Report:
    verdict: Verdict
    tree_hash: str
    baseline_hash: str
    files: list[FileDiff]
    test_changes: list[str]
    not_verified: list[str]
    proof_lines: list[ProofLine]


@dataclass
class Mark:
    kind: str
    line: int
    message: str


@dataclass
class FileMarks:
    path: str
    text_hash: str
    marks: list[Mark]


@dataclass
class Marks:
    verdict: Verdict
    files: list[FileMarks]
    test_command: list[str]
    test_cwd: str


@dataclass
class RunSummary:
    run_id: str
    session_id: str
    provider: str
    prompt: str
    started_at: str
    seq: int
    is_open: bool
    standing: str
    closed_seq: int
    session_title: str = ""
    external_session_id: str = ""
    ordinal: int = 1
    is_interrupted: bool = False
    unsettled_files: int = 0


@dataclass
class Update:
    """New events, or changed files. An update with neither means that the daemon has stopped."""

    events: list[Event]
    last_seq: int
    files_changed: bool

    @property
    def is_connected(self) -> bool:
        return bool(self.events) or self.files_changed


@dataclass
class RecordedCommand:
    run_id: str
    # Negative if a signal ended the command.
    exit_code: int
    test_runs: list[TestRunSummary] = field(default_factory=list)
    # Why the recording is still in the spool, where the daemon will collect it.
    delivery_problem: str = ""
