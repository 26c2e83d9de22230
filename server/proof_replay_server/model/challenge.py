"""Trials of a change in a scratch copy, and what they came to. These are stored in the ledger: never rename a field."""

from enum import StrEnum

from msgspec import Struct

from proof_replay_server.model.evidence import Outcome, TestId, TestResult, TestRun
from proof_replay_server.model.trees import Delta

# Begins the id of a test run that took place in a copy.
TRIAL_PREFIX = "trial_"
# Stands in a probed source until the client, which listens to the probes, knows its own address.
CHANNEL_PLACEHOLDER = "__PROOF_REPLAY_CHANNEL__"


class TrialKind(StrEnum):
    # Today's files, where no fresh test run of the command is on record.
    TODAY = "today"
    OLD_CODE = "old-code"
    OLD_TESTS = "old-tests"
    # Shows that a failure is not the copy's doing.
    CONTROL = "control"
    MUTANT = "mutant"
    # Today's files, with probes in their source.
    MEASURE = "measure"


class ChallengePlan(Struct, frozen=True, kw_only=True):
    run_id: str
    # The files when the challenge began.
    now: Delta
    argv: tuple[str, ...]
    cwd: str
    mutate: bool
    # How many challenges of the run went wrong. The cure may lie outside the tree, so their trials are not reused.
    epoch: int
    measure: bool = False


class Trial(Struct, frozen=True, kw_only=True):
    """One execution of a command on a tree. Its hash is the key of its result."""

    run_id: str
    epoch: int
    step: TrialKind
    tree: Delta
    argv: tuple[str, ...]
    cwd: str
    is_rerun: bool = False
    # For each file with probes in its source: their offsets.
    probes: dict[str, tuple[int, ...]] = {}
    # Its runner may start during the trial before it, and the next one's during it.
    overlaps: bool = False


class ProbedSource(Struct, frozen=True):
    text: bytes
    offsets: tuple[int, ...]


class TrialResult(Struct, frozen=True):
    test_runs: tuple[TestRun, ...]
    seconds: float
    timed_out: bool
    # The files of the trial's tree that the command left with another content.
    rewritten: tuple[str, ...] = ()
    # Its runner started during the trial before it.
    started_early: bool = False

    @property
    def failures(self) -> dict[TestId, TestResult]:
        return {r.test: r for run in self.test_runs for r in run.results if r.outcome is Outcome.FAILED}

    @property
    def passes(self) -> set[TestId]:
        return {r.test for run in self.test_runs for r in run.results if r.outcome is Outcome.PASSED}


class Mutant(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    operator: str
    before: str
    after: str
    # The bytes that it replaces, in the source without its BOM.
    start: int
    end: int
    # The positions of the statements that it alters, among the changed ones of its file.
    statements: tuple[int, ...]

    def applied_to(self, text: bytes) -> bytes:
        return text[: self.start] + self.after.encode() + text[self.end :]


class MutantState(StrEnum):
    CAUGHT = "caught"
    SURVIVED = "survived"
    INVALID = "invalid"
    UNTRIED = "untried"


class TriedMutant(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    operator: str
    before: str
    after: str
    state: MutantState
    detail: str


class FailingTest(Struct, frozen=True):
    file: str
    name: str
    message: str


class Measurement(Struct, frozen=True, kw_only=True):
    """The fields mirror proof.proto, which explains them."""

    ran: int
    unrun: tuple[str, ...]
    unmeasured: tuple[str, ...]
    reason: str


class Challenge(Struct, frozen=True, kw_only=True):
    """The fields mirror proof.proto, which explains them."""

    command: str
    detects: bool
    detecting_tests: tuple[FailingTest, ...]
    broken_tests: tuple[FailingTest, ...]
    flaky_tests: tuple[str, ...]
    mutated: bool
    mutants: tuple[TriedMutant, ...]
    notes: tuple[str, ...]
    problem: str
    old_tests_problem: str = ""
    passing_old_files: tuple[str, ...] = ()
    measurement: Measurement | None = None

    def mutants_in(self, state: MutantState) -> list[TriedMutant]:
        return [mutant for mutant in self.mutants if mutant.state is state]


class PastChallenge(Struct, frozen=True):
    tree: Delta
    challenge: Challenge
    event_id: str
