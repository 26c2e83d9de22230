"""A verdict with its diff, for a reviewer."""

from collections.abc import Iterator

from msgspec.structs import replace

from proof_replay_server.model.challenge import MutantState
from proof_replay_server.model.report import FileDiff, Report, Reviewed
from proof_replay_server.model.trees import FileKind
from proof_replay_server.model.verdict import ChangeKind, State, Verdict
from proof_replay_server.proof.assessment import Assessment
from proof_replay_server.proof.wording import counted, place_of, some

_BEST_FIRST = (State.EXECUTED, State.NOT_MEASURED, State.NOT_EXECUTED)


def report_of(assessment: Assessment, verdict: Verdict, reviewed: Reviewed, *, with_prompts: bool) -> Report:
    facts = assessment.facts
    return Report(
        verdict=verdict if with_prompts else replace(verdict, prompt=""),
        tree_hash=reviewed.tree_hash,
        baseline_hash=reviewed.baseline_hash,
        files=tuple(_with_states(reviewed.diffs, verdict)),
        test_changes=(
            *map(str, assessment.lost_tests),
            *(f"{test} is new" for test in facts.new_tests),
        ),
        not_verified=tuple(_not_verified(assessment, verdict)),
        proof_lines=reviewed.proof_lines if with_prompts else (),
    )


def _with_states(diffs: tuple[FileDiff, ...], verdict: Verdict) -> Iterator[FileDiff]:
    """A line with several statements gets the worst of their states."""
    worst_last = sorted(verdict.changed_statements, key=lambda statement: _BEST_FIRST.index(statement.state))
    states = {(statement.file, statement.line): statement.state.value for statement in worst_last}
    for diff in diffs:
        lines = (replace(line, state=states.get((diff.path, line.new_line), "")) for line in diff.lines)
        yield replace(diff, lines=tuple(lines))


def _not_verified(assessment: Assessment, verdict: Verdict) -> Iterator[str]:
    if verdict.neutral:
        return
    facts = assessment.facts
    has_been_tested = any(not run.is_challenge for run in facts.test_runs)
    unrun = "never ran" if assessment.history.fresh_runs else "is stale" if has_been_tested else "has not run yet"
    if verdict.change_kind is ChangeKind.REFACTOR and verdict.passed:
        yield "behaviour that the old tests do not check may have changed"
    for statement in verdict.changed_statements:
        if statement.mechanical:
            yield f"{place_of(statement)} was not seen to run, and changed only mechanically ({statement.mechanical})"
        elif statement.state is not State.EXECUTED:
            words = unrun if statement.state is State.NOT_EXECUTED else "was not measured"
            yield ": ".join(filter(None, [f"{place_of(statement)} {words}", statement.reason]))
    # These two do not apply to every kind of change.
    moot = ("reproduction", "change") if verdict.change_kind else ()
    waived = (check for check in verdict.checks if not (check.passed or check.required or check.id in moot))
    yield from (f"{check.label}: {check.detail}" for check in waived)
    yield from (f"exception: {exception}" for exception in verdict.exceptions)
    yield from (f"lowered policy: {key}" for key in verdict.lowered_policy)
    yield from (f"{test} was failing already, and still is" for test in verdict.pre_existing_failures)
    if others := [path for path in verdict.changed_files if facts.kinds[path] is FileKind.OTHER]:
        yield f"{some(others)} changed, and has no statements to run"
    challenge = verdict.challenge
    if challenge is None:
        yield "these files were not challenged, so the old tests and mutants were not tried"
    elif not challenge.mutated and verdict.change_kind is not ChangeKind.NO_CODE:
        yield "no mutants were tried"
    elif untried := challenge.mutants_in(MutantState.UNTRIED):
        yield f"{counted(len(untried), 'mutant')} not tried: {untried[0].detail}"
    yield from filter(None, [challenge.problem] if challenge else [])
