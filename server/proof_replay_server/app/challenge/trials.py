"""The trials of one challenge: those on record give their result, and the first that is not is asked for."""

import posixpath
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec import DecodeError

from proof_replay_server.app.challenge.subject import Subjects
from proof_replay_server.app.runs.run import load_run, seconds_of
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.commands.narrowing import narrowed
from proof_replay_server.ledger.blobs import hash_of_value
from proof_replay_server.model.challenge import TRIAL_PREFIX, ChallengePlan, Trial, TrialKind, TrialResult
from proof_replay_server.model.errors import LedgerDamaged, NotFound
from proof_replay_server.model.events import EventType, TestCompleted, TestStarted, TrialCompleted
from proof_replay_server.model.evidence import TestId
from proof_replay_server.model.trees import Delta, FileKind
from proof_replay_server.proof.wording import some


@dataclass
class Wanted(Exception):
    """A trial that the client must run before the challenge can go on."""

    trial: Trial
    # 0 means no timeout.
    timeout_seconds: float
    stops_at_failure: bool = False
    # The content of each file that is not stored as a blob, such as a mutant.
    contents: dict[str, bytes] = field(default_factory=dict)
    mutants_done: int = 0
    mutants_total: int = 0
    # The command to start early for the next trial.
    following: tuple[str, ...] = ()


class Trials:
    def __init__(self, ledger: Ledger, subjects: Subjects, challenge_id: str) -> None:
        try:
            self.plan = ledger.blobs.get_value(challenge_id, ChallengePlan)
        except (LedgerDamaged, DecodeError) as error:
            raise NotFound(f"there is no challenge {challenge_id[:64]!r}") from error
        self.ledger = ledger
        self.run = load_run(ledger, self.plan.run_id)
        self.subject = subjects.of(challenge_id, self.plan, self.run)
        self.comparison = self.subject.comparison
        self.history = self.subject.assessment.history
        # Docs are left out, so that editing them repeats no trial.
        self.now = {p: digest for p, digest in self.plan.now.items() if self.kind(p) is not FileKind.DOCS}
        self.command = shlex.join(self.plan.argv)
        self.flaky: set[TestId] = set()
        self.notes: list[str] = []
        # Why the trials could not show whether the tests detect the change.
        self.problem = ""
        completed = self.run.all(EventType.TRIAL_COMPLETED, TrialCompleted)
        self._results = {done.trial_blob: done.result_blob for _, done in completed}

    def kind(self, path: str) -> FileKind:
        return self.comparison.classifier.kind(path)

    def result(
        self,
        step: TrialKind,
        tree: Delta,
        argv: tuple[str, ...],
        timeout: float,
        *,
        is_rerun: bool = False,
        overlaps: bool = False,
        probes: dict[str, tuple[int, ...]] | None = None,
    ) -> TrialResult:
        plan = self.plan
        trial = Trial(
            run_id=plan.run_id,
            epoch=plan.epoch,
            step=step,
            tree=tree,
            argv=argv,
            cwd=plan.cwd,
            is_rerun=is_rerun,
            probes=probes or {},
            overlaps=overlaps,
        )
        if blob := self._results.get(hash_of_value(trial)):
            found: TrialResult = self.ledger.trial(blob)
            return found
        raise Wanted(trial, timeout)

    def today(self) -> TrialResult:
        """The command on the files as they are: from the record, or else in the copy."""
        own = [
            run
            for run in self.history.fresh_runs
            if run.cwd == self.plan.cwd
            and (run.argv == self.plan.argv or run.command == self.command)
            and not run.id.startswith(TRIAL_PREFIX)
        ]
        if not own:
            return self.result(TrialKind.TODAY, self.now, self.plan.argv, 0)
        recording = own[-1].id.partition(".")[0]
        times = [
            seconds_of(event)
            for event, data in self.run.all(EventType.TEST_STARTED, TestStarted)
            + self.run.all(EventType.TEST_COMPLETED, TestCompleted)
            if data.recording_id == recording
        ]
        runs = tuple(run for run in own if run.id.startswith(recording))
        return TrialResult(runs, max(times) - min(times) if times else 0, timed_out=False)

    def restored(self, paths: Iterable[str]) -> Delta:
        """Today's files, with these as the baseline has them. A binary file was not stored, so it stays as it is."""
        baseline, read = self.run.baseline, self.ledger.blobs.get
        gone = {path for path in paths if path not in baseline or read(baseline[path]) is not None}
        return {path: digest for path, digest in self.now.items() if path not in gone}

    def only(self, files: Iterable[str]) -> tuple[str, ...]:
        """The command for these test files, or else the whole command."""
        return self.narrowed_to(files) or self.plan.argv

    def narrowed_to(self, files: Iterable[str]) -> tuple[str, ...]:
        """Empty unless the command is one runner that can be given these test files."""
        wanted = sorted(set(files))
        is_possible = wanted and all(posixpath.splitext(file)[1] for file in wanted)
        command = narrowed(self.plan.argv, self.plan.cwd, wanted, self.comparison.scripts_at) if is_possible else None
        return tuple(shlex.split(command)) if command else ()


def patience(today: TrialResult) -> float:
    """How long a trial may take, with cold caches, before it counts as hung. 0 is for ever."""
    return 60 + 10 * today.seconds if today.seconds else 0


def has_broken_off(result: TrialResult) -> bool:
    return any(run.unfinished or run.unexplained_exit for run in result.test_runs)


def problem_with_server(result: TrialResult) -> str:
    """A dev server that was already running serves the workspace, whatever the copy holds."""
    served = [path for run in result.test_runs for path in run.served_otherwise]
    cure = "stop that server, and let the tests start it"
    return (
        f"a server that was already running served the workspace's {some(served)} to the copy's tests: {cure}"
        if served
        else ""
    )
