"""Today's tests on the old code, and the old tests on today's code."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from proof_replay_server.app.challenge.rewrites import (
    problem_with,
    rewriting_problem,
    rewritten_expectations,
    updated_snapshots,
)
from proof_replay_server.app.challenge.trials import Trials, has_broken_off, patience, problem_with_server
from proof_replay_server.model.challenge import TrialKind, TrialResult
from proof_replay_server.model.evidence import Outcome, TestId, TestResult, TestRun
from proof_replay_server.model.trees import Delta, FileKind
from proof_replay_server.proof.wording import some

# Paths and durations, which differ between two runs of the same failure.
_INCIDENTAL = re.compile(r"(?:file://)?/[^\s'\":]+|\b[\d.]+ ?ms\b")


class OldTests(NamedTuple):
    # Those that pass on the baseline's source, and fail on today's.
    broken: list[TestResult]
    # Why the others cannot be said to pass.
    problem: str = ""
    # The edited files whose old version passes whole.
    passing_files: tuple[str, ...] = ()


def new_tests_on_old_code(trials: Trials, today: TrialResult) -> list[TestRun]:
    """The test runs, with only the failures that are the old code's doing."""
    if updated := updated_snapshots(today):
        trials.problem = problem_with(trials, updated)
        return []
    tree = _old_code(trials, trials.now)
    if tree == trials.now:
        trials.notes.append("no source has changed, so there is no old code to try")
        return []
    first = trials.result(TrialKind.OLD_CODE, tree, trials.plan.argv, patience(today))
    _note_blindness(trials, first, today)
    is_rewriting = _note_rewriting(trials, today, first, trials.plan.argv, trials.now)
    # On record, such a pass would make the test look flaky once a later challenge sees it fail.
    void = first.passes if is_rewriting else set()
    failures, control = _repeated_failures(trials, today, first, TrialKind.OLD_CODE, tree, trials.now)
    kept = {
        test
        for test, failure in failures.items()
        if (test in control.passes and test in today.passes)
        or (test in control.failures and _is_same_failure(failure, today.failures.get(test)))
    }
    if in_copy := sorted(failures.keys() & today.passes - control.passes):
        trials.problem = f"{some(in_copy)} passed in the workspace, but not in a copy of it, even with today's code"
    if any(test.is_command and test not in today.passes | today.failures.keys() for test in failures):
        trials.notes.append("on the old code, the command failed before it ran a test, which is no reproduction")

    def settled(run: TestRun) -> tuple[TestResult, ...]:
        results = (result for result in run.results if result.test not in void)
        passed = (TestResult(r.test, Outcome.PASSED) if r.test in trials.flaky else r for r in results)
        return tuple(result for result in passed if result.outcome is not Outcome.FAILED or result.test in kept)

    return [replace(run, results=settled(run), is_challenge=True) for run in first.test_runs]


def old_tests_on_new_code(trials: Trials, today: TrialResult) -> OldTests:
    baseline = trials.run.baseline
    changed = trials.comparison.changed(FileKind.TEST)
    edited = [path for path in changed if path in baseline]
    failing_now = {test.file for test in today.failures if test.file in baseline}
    if not edited and not failing_now:
        return OldTests([])
    tree = trials.restored(changed)
    have_tests = all((file := trials.comparison.sources.parsed(path, baseline[path])) and file.tests for path in edited)
    # An edited helper or fixture may matter to any test.
    argv = trials.only({*edited, *failing_now}) if have_tests else trials.plan.argv
    first = trials.result(TrialKind.OLD_TESTS, tree, argv, patience(today))
    is_rewriting = _note_rewriting(trials, today, first, argv, _old_code(trials, tree))
    failures, control = _repeated_failures(trials, today, first, TrialKind.OLD_TESTS, tree, _old_code(trials, tree))
    problem = _why_old_tests_are_unsettled(trials, today, first, sorted(failures.keys() - control.passes))
    trials.notes += filter(None, [problem])
    broken = [failure for test, failure in failures.items() if test in control.passes]
    others = (own.test.file for run in first.test_runs for own in run.results if own.outcome is not Outcome.PASSED)
    passing = {test.file for test in first.passes if test.is_named}.difference(others, tree).intersection(edited)
    return OldTests(broken, problem, () if problem or is_rewriting else tuple(sorted(passing)))


def _why_old_tests_are_unsettled(trials: Trials, today: TrialResult, result: TrialResult, failed: list[TestId]) -> str:
    """`failed` are those that fail on the old source as well."""
    if result.timed_out:
        return "the baseline's tests did not end on the new code"
    if any(test.is_command for test in failed):
        return "with the baseline's tests, the command failed before it ran a test"
    # The old source was tried with today's config and data, so these may be what broke them.
    others = [path for path in trials.history.trees.changed_files() if trials.kind(path) is FileKind.OTHER]
    if others and (unsettled := [test for test in failed if test not in today.failures]):
        return f"the baseline's version of {some(unsettled)} fails with today's {some(others)}, even on the old code"
    if not result.failures and _has_ended_badly(result) and not _has_ended_badly(today):
        return "with the baseline's tests, the command failed although no test did"
    return ""


def _has_ended_badly(result: TrialResult) -> bool:
    return not result.passes or has_broken_off(result)


def _old_code(trials: Trials, tree: Delta) -> Delta:
    """Config and data stay as they are where source has changed, since a new test may need them."""
    changed = trials.history.trees.changed_files()
    has_source = any(trials.kind(path) is FileKind.SOURCE for path in changed)
    kinds = (FileKind.SOURCE, FileKind.GENERATED) if has_source else ()
    kept = trials.restored(path for path in trials.now if trials.kind(path) in kinds or (not kinds and path in changed))
    return {path: digest for path, digest in tree.items() if path in kept}


def _repeated_failures(
    trials: Trials, today: TrialResult, first: TrialResult, step: TrialKind, tree: Delta, control_tree: Delta
) -> tuple[dict[TestId, TestResult], TrialResult]:
    """The failures that come again, and the same tests on the files that they should pass on."""
    if not first.failures:
        return {}, first
    argv = trials.only(test.file for test in first.failures)
    second = trials.result(step, tree, argv, patience(today), is_rerun=True)
    trials.flaky |= first.failures.keys() & second.passes
    failures = {test: failure for test, failure in first.failures.items() if test in second.failures}
    return failures, trials.result(TrialKind.CONTROL, control_tree, argv, patience(today)) if failures else second


def _note_blindness(trials: Trials, result: TrialResult, today: TrialResult) -> None:
    runs = result.test_runs
    if stale := [path for run in runs for path in run.stale_builds]:
        trials.problem = f"the tests ran an out-of-date build of {some(stale)}: name a command that builds first"
    elif problem := problem_with_server(result):
        trials.problem = problem
    elif result.timed_out:
        trials.notes.append("the tests did not end on the old code, which is no reproduction: give them a timeout")
    elif today.passes and not result.passes and not result.failures:
        trials.problem = f"no test ran in the copy: {some(why for run in runs for why in run.unfinished)}"
    elif not result.failures and (unmapped := [path for run in runs for path in run.unmapped]):
        trials.notes.append(f"{some(unmapped)} has no source map, so it may not have been built from the old code")


def _note_rewriting(
    trials: Trials, today: TrialResult, result: TrialResult, argv: tuple[str, ...], control_tree: Delta
) -> bool:
    if not rewritten_expectations(trials, result):
        return False
    problem = rewriting_problem(trials, result, trials.result(TrialKind.CONTROL, control_tree, argv, patience(today)))
    trials.problem = trials.problem or problem
    return bool(problem)


def _is_same_failure(old: TestResult, now: TestResult | None) -> bool:
    """A test that the copy breaks must not pass for one that was failing already."""
    return now is not None and _INCIDENTAL.sub("", old.message) == _INCIDENTAL.sub("", now.message)
