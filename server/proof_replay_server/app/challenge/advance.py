"""Use case: the next trial of a challenge, or its result once there is none."""

from typing import NamedTuple

from msgspec.structs import replace

from proof_replay_server.app.challenge.measuring import measure_in_source
from proof_replay_server.app.challenge.mutation import try_mutants
from proof_replay_server.app.challenge.subject import Subjects
from proof_replay_server.app.challenge.survey import survey_baseline
from proof_replay_server.app.challenge.swaps import new_tests_on_old_code, old_tests_on_new_code
from proof_replay_server.app.challenge.trials import Trials, Wanted
from proof_replay_server.app.runs.run import new_fact
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.app.verdicts.facts import gather_facts
from proof_replay_server.evidence.plan import encode_plan
from proof_replay_server.ledger.blobs import hash_of_value
from proof_replay_server.model.challenge import CHANNEL_PLACEHOLDER, Challenge, FailingTest, MutantState, TrialKind
from proof_replay_server.model.events import ChallengeCompleted, EventType
from proof_replay_server.model.evidence import TestResult, TestRun
from proof_replay_server.model.trees import apply_delta, delta_between
from proof_replay_server.proof.assessment import Assessment
from proof_replay_server.proof.reproduction import objection
from proof_replay_server.proof.verification import check_cured
from proof_replay_server.proof.wording import counted

# Copying moves every ctime, so the recorder must judge a build by mtimes alone.
_NEVER_MS = 2.0**53


class Order(NamedTuple):
    """The fields mirror `Trial` in challenge.proto."""

    id: str
    step: str
    command: tuple[str, ...]
    cwd: str
    written: dict[str, bytes]
    removed: list[str]
    recorder_plan: bytes
    timeout_seconds: float
    stops_at_failure: bool
    mutants_done: int
    mutants_total: int
    channel_placeholder: str
    following_command: tuple[str, ...]
    may_start_early: bool


def advance(
    ledger: Ledger, subjects: Subjects, challenge_id: str, *, is_out_of_time: bool, can_overlap: bool = False
) -> Order | Challenge:
    trials = Trials(ledger, subjects, challenge_id)
    try:
        today = trials.today()
        measurement = measure_in_source(trials, today) if trials.plan.measure else None
        on_old_code = new_tests_on_old_code(trials, today)
        old_tests = old_tests_on_new_code(trials, today)
        surveyed = survey_baseline(trials, today)
        mutants = (
            try_mutants(trials, today, is_out_of_time=is_out_of_time, can_overlap=can_overlap)
            if trials.plan.mutate
            else []
        )
    except Wanted as wanted:
        return _order(trials, wanted)
    if not any(test.name for test in today.passes):
        trials.problem = f"no test passes under `{trials.command}` on the files as they are"
    detecting = _detecting(trials, on_old_code)
    is_settled = detecting and all(mutant.detail != trials.problem for mutant in mutants)
    challenge = Challenge(
        command=trials.command,
        detects=bool(detecting),
        detecting_tests=tuple(map(_shown, detecting)),
        broken_tests=tuple(map(_shown, old_tests.broken)),
        flaky_tests=tuple(map(str, sorted(trials.flaky))),
        mutated=trials.plan.mutate,
        mutants=tuple(mutants),
        notes=tuple(filter(None, [*trials.notes, trials.problem if is_settled else ""])),
        problem="" if is_settled else trials.problem,
        old_tests_problem=old_tests.problem,
        passing_old_files=old_tests.passing_files,
        measurement=measurement,
    )
    _record(trials, challenge, on_old_code, surveyed)
    return challenge


def _order(trials: Trials, wanted: Wanted) -> Order:
    trial, blobs = wanted.trial, trials.ledger.blobs
    tree = apply_delta(trials.run.baseline, trial.tree)
    statements = trials.history.facts.statements if trial.step is TrialKind.TODAY else ()
    differing = delta_between(apply_delta(trials.run.baseline, trials.now), tree)
    return Order(
        id=blobs.put_value(trial),
        step=trial.step.value,
        command=trial.argv,
        cwd=trial.cwd,
        written={path: blobs.get(digest) or b"" for path, digest in differing.items() if digest} | wanted.contents,
        removed=[path for path, digest in differing.items() if digest is None],
        recorder_plan=encode_plan(tree, trials.comparison.sources.languages, statements, _NEVER_MS, counts_calls=False),
        timeout_seconds=wanted.timeout_seconds,
        stops_at_failure=wanted.stops_at_failure,
        mutants_done=wanted.mutants_done,
        mutants_total=wanted.mutants_total,
        channel_placeholder=CHANNEL_PLACEHOLDER if trial.probes else "",
        following_command=wanted.following,
        may_start_early=trial.overlaps,
    )


def _detecting(trials: Trials, on_old_code: list[TestRun]) -> list[TestResult]:
    """The failures that the verdict will take as cured reproductions."""
    assessment = Assessment(gather_facts(trials.comparison.with_test_runs(on_old_code)))
    history, own, found = assessment.history, {run.id for run in on_old_code}, []
    for failure in (failure for failure in history.failures if failure.run.id in own):
        cured, reason = check_cured(history, failure, assessment.measured), objection(history, failure)
        if cured.passed and not reason:
            found.append(failure.result)
        elif history.fresh_pass(failure.result.test):
            trials.notes.append(f"{failure.result.test} failed, but {reason}" if reason else cured.detail)
    return found


def _shown(result: TestResult) -> FailingTest:
    return FailingTest(result.test.file, result.test.title, result.message)


def _record(trials: Trials, challenge: Challenge, on_old_code: list[TestRun], surveyed: list[TestRun]) -> None:
    blobs, survivors = trials.ledger.blobs, challenge.mutants_in(MutantState.SURVIVED)
    summary = "the tests detect the change" if challenge.detects else "the tests do not detect the change"
    completed = ChallengeCompleted(
        summary=challenge.problem or summary,
        tree_blob=blobs.put_value(trials.now),
        challenge_blob=blobs.put_value(challenge),
        test_run_blobs=tuple(map(blobs.put_value, on_old_code)),
        survey_blobs=tuple(map(blobs.put_value, surveyed)),
    )
    if challenge.mutated:
        completed = replace(completed, summary=f"{completed.summary}; {counted(len(survivors), 'mutant')} survived")
    status = "passed" if challenge.detects and not survivors and not challenge.problem else "failed"
    # Repeating the challenge gives the same event id, so its result is stored once.
    key = f"challenge_{hash_of_value([trials.run.id, trials.plan.epoch, completed])[:24]}"
    trials.ledger.events.append(new_fact(trials.run.id, EventType.CHALLENGE_COMPLETED, status, completed, key))
