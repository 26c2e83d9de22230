"""Tries the mutants of the changed statements against the test files that ran those statements."""

from collections import defaultdict
from functools import cache
from itertools import chain, zip_longest

from proof_replay_server.app.challenge.overlap import Argv, Doubtful, Overlap
from proof_replay_server.app.challenge.rewrites import rewriting_problem
from proof_replay_server.app.challenge.trials import Trials, Wanted, has_broken_off, patience, problem_with_server
from proof_replay_server.languages.registry import language_of_test
from proof_replay_server.model.challenge import Mutant, MutantState, TrialKind, TrialResult, TriedMutant
from proof_replay_server.model.evidence import TestResult
from proof_replay_server.model.trees import content_hash
from proof_replay_server.proof.wording import some

_SHOWN_LENGTH = 160

_Outcome = tuple[MutantState, str]


def try_mutants(trials: Trials, today: TrialResult, *, is_out_of_time: bool, can_overlap: bool) -> list[TriedMutant]:
    mutants, tried = _covered_mutants(trials, today), []
    overlap = Overlap(trials, today, len(mutants), is_possible=can_overlap)
    narrowed_to = cache(trials.narrowed_to)
    commands = [narrowed_to(frozenset(test_files)) for _, test_files in mutants] + [()]
    for done, (mutant, test_files) in enumerate(mutants):
        try:
            state, detail = _try(trials, today, overlap, mutant, test_files, commands[done], commands[done + 1])
        except Wanted as wanted:
            wanted.mutants_done, wanted.mutants_total = done, len(mutants)
            if not is_out_of_time:
                raise
            state, detail = MutantState.UNTRIED, "the time budget was spent, and a repeat goes on from here"
        before, after = (" ".join(text.split())[:_SHOWN_LENGTH] for text in (mutant.before, mutant.after))
        tried.append(
            TriedMutant(
                file=mutant.file,
                line=mutant.line,
                operator=mutant.operator,
                before=before,
                after=after,
                state=state,
                detail=detail,
            )
        )
    return sorted(tried, key=lambda mutant: (mutant.file, mutant.line))


def _covered_mutants(trials: Trials, today: TrialResult) -> list[tuple[Mutant, set[str]]]:
    """The first mutant of every line comes before any second one, in case time runs out."""
    known = {test.file for test in today.passes}
    by_line, unreached = defaultdict(list), []
    for mutant, test_files in trials.subject.mutants:
        if files := known.intersection(test_files):
            by_line[mutant.file, mutant.line].append((mutant, files))
        else:
            unreached.append(f"{mutant.file}:{mutant.line}")
    if unreached:
        trials.notes.append(f"no mutant was made at {some(unreached)}, which this command was not seen to run")
    return list(filter(None, chain.from_iterable(zip_longest(*by_line.values()))))


def _try(
    trials: Trials,
    today: TrialResult,
    overlap: Overlap,
    mutant: Mutant,
    test_files: set[str],
    narrowed: Argv,
    following: Argv,
) -> _Outcome:
    """`narrowed` is the command for these test files, and `following` the next mutant's. Either may be empty."""
    argv = narrowed or trials.plan.argv
    control = trials.result(TrialKind.CONTROL, trials.now, argv, patience(today))
    if control.timed_out or not test_files <= {test.file for test in control.passes}:
        trials.problem = f"{some(sorted(filter(None, test_files))) or 'the command'} does not pass in a copy"
        return MutantState.UNTRIED, trials.problem
    if not (narrowed and overlap.suits(control)):
        return _outcome(trials, mutant, argv, control)
    try:
        return _outcome(trials, mutant, argv, control, overlap, following)
    except Doubtful:
        state, detail = _outcome(trials, mutant, argv, control)
        # A mutant that hangs or fails to load explains the doubt. If it survives, the overlap was the cause.
        overlap.is_on &= state is not MutantState.SURVIVED
        return state, detail


def _outcome(
    trials: Trials,
    mutant: Mutant,
    argv: Argv,
    control: TrialResult,
    overlap: Overlap | None = None,
    following: Argv = (),
) -> _Outcome:
    parsed = trials.comparison.sources.parsed(mutant.file, trials.comparison.now[mutant.file])
    assert parsed
    content = mutant.applied_to(parsed.text)
    tree = trials.now | {mutant.file: content_hash(content)}

    def run(*, is_rerun: bool) -> TrialResult:
        timeout = 5 + 3 * control.seconds
        try:
            result = trials.result(TrialKind.MUTANT, tree, argv, timeout, is_rerun=is_rerun, overlaps=bool(overlap))
        except Wanted as wanted:
            wanted.contents = {mutant.file: content}
            wanted.stops_at_failure = not control.failures
            if overlap:
                # A rerun starts during the first run, so it sees no other files than this mutant's.
                wanted.following = following if is_rerun and overlap.is_checked else argv
            raise
        if overlap:
            overlap.require_plain(result, tree, control)
        return result

    first = run(is_rerun=False)
    failures = [failure for test, failure in first.failures.items() if test not in control.failures]
    if not failures and not first.timed_out:
        if problem := rewriting_problem(trials, first, control):
            trials.problem = problem
            return MutantState.UNTRIED, problem
        if outcome := _unnoticed(trials, mutant, first):
            return outcome
    if failures and all(_is_compile_error(failure, first, control, mutant) for failure in failures):
        return MutantState.INVALID, "it does not compile"
    second = run(is_rerun=True)
    if overlap:
        overlap.require_harmless(argv, control, following)
    trials.flaky |= {failure.test for failure in failures} & second.passes
    if again := [test for test in second.failures if test not in control.failures and test not in trials.flaky]:
        return MutantState.CAUGHT, f"{again[0]} failed"
    if second.timed_out:
        return MutantState.CAUGHT, "the tests hung"
    if failures:
        return MutantState.SURVIVED, "only a flaky test failed"
    if not second.failures and has_broken_off(second):
        return MutantState.CAUGHT, "the test run broke off"
    return MutantState.SURVIVED, "the tests hung or broke off once, but not again"


def _unnoticed(trials: Trials, mutant: Mutant, result: TrialResult) -> _Outcome | None:
    """None if the run broke off, which must happen again to count."""
    runs = result.test_runs
    if any(run.stale_builds for run in runs):
        trials.problem = "the tests ran an out-of-date build: name a command that builds first"
        return MutantState.UNTRIED, trials.problem
    if problem := problem_with_server(result):
        trials.problem = problem
        return MutantState.UNTRIED, problem
    if not any(mutant.file in run.loaded for run in runs):
        return MutantState.UNTRIED, "the tests did not load it"
    return None if has_broken_off(result) else (MutantState.SURVIVED, "the tests passed")


def _is_compile_error(failure: TestResult, result: TrialResult, control: TrialResult, mutant: Mutant) -> bool:
    if failure.test.is_named:
        return False
    is_in_build = failure.test.is_command and not any(mutant.file in run.loaded for run in result.test_runs)
    is_known = failure.test in control.passes
    return is_in_build or not is_known or language_of_test(failure.test).blame_in(failure).is_compile_error
