"""The verdict: a pure function of facts and policy."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import structs

from proof_replay_server.model.config import Policy
from proof_replay_server.model.evidence import Outcome, TestId
from proof_replay_server.model.facts import Advice, Facts, RecordedException
from proof_replay_server.model.purpose import Purpose
from proof_replay_server.model.trees import FileKind
from proof_replay_server.model.verdict import ChangeKind, Check, ReproducingTest, Verdict
from proof_replay_server.proof.assessment import Assessment
from proof_replay_server.proof.challenges import challenge_notes, check_mutants
from proof_replay_server.proof.change_kinds import (
    check_old_failures,
    check_old_tests,
    kind_of_change,
    needs_old_tests,
    tests_to_except,
)
from proof_replay_server.proof.execution import MEASURE_IN_A_COPY, check_execution, with_mechanical_marked
from proof_replay_server.proof.finding import Finding, Hints
from proof_replay_server.proof.history import History
from proof_replay_server.proof.intact import check_intact
from proof_replay_server.proof.neutral import is_neutral
from proof_replay_server.proof.reproduction import RUN_A_CHALLENGE, check_reproduction
from proof_replay_server.proof.shortcuts import check_no_shortcuts
from proof_replay_server.proof.verification import Reproduction, check_reproduction_passes, check_tests_pass
from proof_replay_server.proof.verify_steps import (
    NO_CODE_STEP,
    failing_tests_step,
    lost_tests_step,
    mutants_step,
    reproduction_step,
)
from proof_replay_server.proof.wording import some, unrun_importers

_NO_ADVICE = Advice()


class _Requirement(NamedTuple):
    id: str
    label: str
    is_required: bool
    finding: Finding


class Judgement:
    """Whether a change passes is settled here. `verdict` only words it, so advice can be fetched in between."""

    def __init__(
        self, assessment: Assessment, policy: Policy, new_exceptions: Sequence[RecordedException] = ()
    ) -> None:
        self.assessment = assessment
        self._policy = policy
        facts, history = assessment.facts, assessment.history
        self._kind = kind_of_change(assessment) if facts.purpose is Purpose.VERIFY_ANY_KIND else None
        self._is_no_fix = self._kind not in (None, ChangeKind.FIX)
        self._measured = with_mechanical_marked(facts, assessment.measured) if self._kind else assessment.measured
        exceptions, changed_tests = (*facts.exceptions, *new_exceptions), set(tests_to_except(assessment))
        # An exception lapses when the file changes again.
        self._excepted_files = [
            (given.reason, {path for path in assessment.unmeasured_files if given.files.get(path) == facts.now[path]})
            for given in exceptions
        ]
        self._excepted_tests = [(given.reason, changed_tests.intersection(given.tests)) for given in exceptions]
        files = {path for _, paths in self._excepted_files for path in paths}
        self._tests = tests = {test for _, own in self._excepted_tests for test in own}

        # Once a failure is cured, others that were there before and still stand are not worth naming.
        cured_failures = [failure for failure, cure in assessment.reproductions if cure.passed]
        failures = cured_failures or [failure for failure, _ in assessment.reproductions]
        self._reproduction = check_reproduction(history, failures, assessment.challenge)
        tests_pass = check_tests_pass(
            history, tests | assessment.throwaway_tests, assessment.failed_commands, assessment.not_rerun
        )
        self._unexcused = check_old_failures(history, _old_failures(assessment), self._kind)
        self._tests_pass = self._unexcused if self._unexcused and tests_pass.passed else tests_pass
        cured = check_reproduction_passes(history, assessment.reproductions)
        needs_reproduction = policy.require_reproduction and not self._is_no_fix
        needs_change = policy.require_change and self._kind is not ChangeKind.NO_CODE
        verification = cured if needs_reproduction and self._tests_pass.passed else self._tests_pass
        execution = check_execution(history, self._measured, files, policy)
        intact = check_intact(assessment.lost_tests, tests)
        self._requirements = [
            _Requirement("reproduction", "Failure reproduced", needs_reproduction, self._reproduction),
            _Requirement("change", "Code changed", needs_change, _check_change(history)),
            _Requirement("changed-node-executed", "Changed code ran", policy.require_executed_changed_node, execution),
            _Requirement("passing-verification", "Tests pass now", policy.require_passing_verification, verification),
            _Requirement("tests-intact", "Tests intact", policy.require_tests_intact, intact),
        ]
        # While today's tests fail, that is all there is to say about the old ones.
        is_failing = policy.require_passing_verification and not self._tests_pass.passed
        if self._kind and needs_old_tests(history, self._kind) and not is_failing:
            old_tests = check_old_tests(assessment, tests)
            self._requirements.append(_Requirement("old-tests-pass", "Old tests pass", True, old_tests))
        if policy.require_mutants_caught:
            mutants = check_mutants(assessment.challenge)
            self._requirements.append(_Requirement("mutants-caught", "Mutants caught", True, mutants))
        if policy.require_no_shortcuts:
            shortcuts = check_no_shortcuts(assessment.shortcuts)
            self._requirements.append(_Requirement("no-shortcuts", "No shortcuts", True, shortcuts))
        self.has_passed = all(entry.finding.passed for entry in self._requirements if entry.is_required)
        is_strict = policy == Policy() and not self._kind
        # A lowered policy can pass a change, but only the default one proves it.
        self.is_proven = (
            all(entry.finding.passed for entry in self._requirements)
            and cured.passed
            and not self._is_no_fix
            and (is_strict or check_execution(history, assessment.measured, files, Policy()).passed)
        )

    def verdict(self, advice: Advice = _NO_ADVICE) -> Verdict:
        assessment = self.assessment
        facts, history, past = assessment.facts, assessment.history, assessment.challenge
        checks = tuple(self._check(entry, Hints(facts, advice)) for entry in self._requirements)
        if neutral := is_neutral(assessment):
            checks = tuple(structs.replace(check, next_step=None) for check in checks)
        blocking = [check for check in checks if check.required and not check.passed]
        return Verdict(
            run_id=facts.run_id,
            prompt=facts.prompt,
            passed=self.has_passed,
            proven=self.is_proven,
            checks=checks,
            changed_files=tuple(history.trees.changed_files()),
            changed_statements=tuple(entry.shown for entry in self._measured),
            reproducing_tests=() if neutral or self._is_no_fix else _reproducing_tests(assessment.reproductions),
            pre_existing_failures=() if self._unexcused else _old_failures(assessment),
            exceptions=(
                *(f"not measured: {some(sorted(paths))}: {reason}" for reason, paths in self._excepted_files if paths),
                *(f"test changes: {some(sorted(tests))}: {reason}" for reason, tests in self._excepted_tests if tests),
            ),
            lowered_policy=_lowered(self._policy),
            notes=(
                *(challenge_notes(past.challenge) if past else ()),
                *(f"{path}:{line} does not parse" for path, line in facts.syntax_errors.items()),
                *(f"{test} was added, failed and was removed again" for test in sorted(assessment.throwaway_tests)),
                *([unrun_importers(advice)] if advice.unrun_tests and history.fresh_runs else []),
                *(f"{test} failed and then passed on the same files" for test in history.flaky),
                *_left_out(facts),
            ),
            shortcuts=assessment.shortcuts,
            changed_expectations=facts.changed_expectations,
            challenge=past.challenge if past else None,
            next_step=self._first_to_settle(blocking).next_step if blocking else None,
            change_kind=self._kind,
            neutral=neutral,
        )

    def _check(self, requirement: _Requirement, hints: Hints) -> Check:
        finding = requirement.finding
        return Check(
            id=requirement.id,
            label=requirement.label,
            required=requirement.is_required,
            passed=finding.passed,
            evidence_event_id=finding.event_id or self.assessment.facts.event_ids.get(finding.test_run_id or ""),
            detail=finding.detail,
            next_step=None if finding.passed else self._next_step(requirement, hints),
        )

    def _next_step(self, requirement: _Requirement, hints: Hints) -> str | None:
        assessment = self.assessment
        if not assessment.facts.purpose.is_verify:
            return requirement.finding.step(hints) or self._reproduction.step(hints)
        if self._kind and not requirement.is_required:
            return None
        match requirement.id:
            case "passing-verification" if not self._tests_pass.passed:
                return failing_tests_step(assessment)
            case "reproduction" | "passing-verification":
                return reproduction_step(assessment, suggests_auto=not self._kind)
            case "change":
                return NO_CODE_STEP
            case "tests-intact":
                return lost_tests_step(assessment, self._tests)
            case "mutants-caught":
                return mutants_step(assessment)
        return requirement.finding.step(hints)

    def _first_to_settle(self, blocking: list[Check]) -> Check:
        """A test that timed out credits no code, so asking for more tests would send the user the wrong way.

        Nor does a failing one, and `verify` sees no failure that is meant to be there.
        """
        measuring = (check for check in blocking if MEASURE_IN_A_COPY in (check.next_step or ""))
        # A challenge that measures also tries the old code, so one command does for both.
        first = next(measuring, blocking[0]) if blocking[0].next_step == RUN_A_CHALLENGE else blocking[0]
        history = self.assessment.history
        is_first = history.still_disturbed() or (history.facts.purpose.is_verify and not self._tests_pass.passed)
        return next((check for check in blocking if check.id == "passing-verification" and is_first), first)


def _left_out(facts: Facts) -> list[str]:
    paths = sorted(
        path for path in facts.others_changes.intersection(facts.now) if facts.kinds[path] is FileKind.SOURCE
    )
    return [f"someone else's change is left out: {some(paths)}"] if paths else []


def _old_failures(assessment: Assessment) -> tuple[str, ...]:
    history = assessment.history
    return (
        *(str(test) for test in sorted(history.pre_existing) if _still_fails(history, test)),
        *(f"`{failed.command}`" for failed in assessment.failed_commands if failed.is_pre_existing),
    )


def _check_change(history: History) -> Finding:
    if changed := history.trees.changed_files():
        return Finding(True, some(changed))
    only = "only tests, docs, comments or formatting have changed" if history.facts.now else "nothing has changed"
    return Finding(False, only, "Fix the bug in the source.")


def _still_fails(history: History, test: TestId) -> bool:
    """It has failed since the change, or has not been run again."""
    # In a task with no change yet, the failure is the bug that is to be fixed.
    is_the_task = not (history.trees.changed_files() or history.facts.purpose.is_verify)
    return history.sightings(test)[-1].result.outcome is Outcome.FAILED and not is_the_task


def _reproducing_tests(reproductions: list[Reproduction]) -> tuple[ReproducingTest, ...]:
    found: dict[TestId, ReproducingTest] = {}
    for failure, cure in reproductions:
        test = failure.result.test
        if test not in found:
            found[test] = ReproducingTest(
                file=test.file,
                name=test.title,
                message=failure.result.message,
                passes_now=cure.passed,
                command_level=test.is_command,
            )
    return tuple(found.values())


def _lowered(policy: Policy) -> tuple[str, ...]:
    return tuple(
        f"{field.encode_name} is {str(getattr(policy, field.name)).lower()}"
        for field in structs.fields(policy)
        if getattr(policy, field.name) < field.default
    )
