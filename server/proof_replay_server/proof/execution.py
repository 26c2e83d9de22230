"""Did the changed statements run?"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from proof_replay_server.model.changes import ChangedStatement, Span
from proof_replay_server.model.test_runs import MODULE_LOADED, Doubt, Hit, ProbedFile, Problem, TestRun
from proof_replay_server.model.verdict import State, StatementState
from proof_replay_server.proof.finding import Finding
from proof_replay_server.proof.history import History
from proof_replay_server.proof.wording import counted, some, test_command

_TESTS_NAMED = 5
_PROBLEMS = {
    Problem.STALE_BUILD: "its build is out of date: build again, from clean if need be",
    Problem.NO_SOURCE_MAP: "it ran transformed, with no source map: turn on the transformer's `sourceMap` option",
    Problem.LINE_SEPARATORS: "compilers count lines differently around U+2028, U+2029 or a lone CR: escape them",
}
_DOUBTS = {
    Doubt.OVERLAP: "it ran while a passing and a failing test overlapped: run the passing one alone",
    Doubt.UNREAD: "only a counter can see this branch, and its process was killed first: let the process exit",
    Doubt.OUTSIDE_RUNNER: "it ran in a program outside the runner's tests: record that program as a command of its own",
}


class Measured(NamedTuple):
    shown: StatementState
    # The test files under which it ran.
    test_files: frozenset[str]


class _Evidence(NamedTuple):
    """One file in one fresh test run."""

    run: TestRun
    file: ProbedFile
    # Those that count, in order of offset.
    hits: list[Hit]
    doubtful: list[Hit]

    def hits_in(self, spans: Sequence[Span]) -> list[Hit]:
        def index(offset: int) -> int:
            return bisect_left(self.hits, offset, key=lambda hit: hit.offset)

        return [hit for start, end in spans for hit in self.hits[index(start) : index(end)]]

    def has_probe_in(self, spans: Sequence[Span]) -> bool:
        probes = self.file.probes or ()
        return any(bisect_left(probes, start) < bisect_left(probes, end) for start, end in spans)


def measure(history: History) -> list[Measured]:
    evidence: defaultdict[str, list[_Evidence]] = defaultdict(list)
    for run in history.fresh_runs:
        passing = history.passing_files(run)
        for path, file in run.probed.items():
            hits = sorted(file.hits, key=lambda hit: hit.offset)
            counted_hits = [hit for hit in hits if hit.tests or passing.intersection(hit.test_files)]
            evidence[path].append(_Evidence(run, file, counted_hits, [hit for hit in hits if hit.doubt]))
    return [_measure(history, statement, evidence[statement.file]) for statement in history.facts.statements]


def check_execution(history: History, states: list[StatementState], excepted: set[str], minimum: float) -> Finding:
    """`excepted` are the files whose unmeasured statements have an exception."""
    asked = [s for s in states if not (s.state is State.NOT_MEASURED and s.file in excepted)]
    unrun = [s for s in asked if s.state is State.NOT_EXECUTED]
    unmeasured = [s for s in asked if s.state is State.NOT_MEASURED]
    ran = len(asked) - len(unrun) - len(unmeasured)
    evidence = history.fresh_runs[-1].id if history.fresh_runs else None
    if not asked:
        return Finding(True, "no changed statement could be measured" if states else "no statement changed")
    if ran / len(asked) >= minimum:
        return Finding(True, f"{ran} of {counted(len(states), 'changed statement')} ran", test_run_id=evidence)
    command = test_command(history.facts)
    if unrun and not history.fresh_runs:
        return Finding(False, f"no test has run on {_places(unrun)} as the files are now", f"Run {command}.")
    if unrun:
        where = f" to {history.facts.advice.nearest_test}" if history.facts.advice.nearest_test else ""
        step = f"Add a test{where} that reaches {_places(unrun)}, and run {command}."
        return Finding(False, f"{_places(unrun)} never ran", step, evidence)
    step = f'Mend that and run {command}, or record an exception: `proof-replay finish --accept-unmeasured "REASON"`.'
    return Finding(False, f"{_places(unmeasured)} could not be measured: {unmeasured[0].reason}", step, evidence)


def _places(states: list[StatementState]) -> str:
    return some(f"{state.file}:{state.line}" for state in states)


def _measure(history: History, statement: ChangedStatement, evidence: list[_Evidence]) -> Measured:
    hits, inference = ([], None) if statement.unmeasurable else _hits(statement, evidence)
    state, reason = (State.EXECUTED, inference) if hits else _why_not_run(history, statement, evidence)
    tests = tuple(dict.fromkeys(str(test) for hit in hits for test in hit.tests))[:_TESTS_NAMED]
    shown = StatementState(
        file=statement.file,
        line=statement.line,
        state=state,
        kind=statement.kind,
        text=statement.text,
        reason=reason,
        tests=tests,
    )
    return Measured(shown, frozenset(file for hit in hits for file in hit.test_files))


def _hits(statement: ChangedStatement, evidence: list[_Evidence]) -> tuple[list[Hit], str | None]:
    if statement.runs_with_module:
        loads = [hit for seen in evidence for hit in seen.hits_in([(MODULE_LOADED, 0)])]
        return loads, "no probe point: it runs when its module loads"
    if hits := [hit for seen in evidence for hit in seen.hits_in(statement.spans)]:
        return hits, None
    unprobed = [seen for seen in evidence if not seen.has_probe_in(statement.spans)]
    hits = [hit for seen in unprobed for hit in seen.hits_in(statement.witnesses)]
    return hits, "no probe point: code that must run with it ran"


def _why_not_run(history: History, statement: ChangedStatement, evidence: list[_Evidence]) -> tuple[State, str | None]:
    if statement.unmeasurable:
        return State.NOT_MEASURED, statement.unmeasurable
    if evidence:
        findings = [_in_loaded_file(statement, seen) for seen in evidence]
        doubted = (found for found in findings if found[1] in _DOUBTS.values())
        return next(doubted, None) or next((f for f in findings if f[0] is State.NOT_EXECUTED), findings[-1])
    current = [run for run in history.facts.test_runs if not history.trees.moved_since(run)]
    for run in reversed(current):
        if run.stale_builds and not history.fresh_runs:
            return State.NOT_MEASURED, f"the build of {some(run.stale_builds)} is out of date: build again"
        if run.unmapped:
            cure = "set `sourceMap` in tsconfig.json, or the bundler's `sourcemap`"
            return State.NOT_MEASURED, f"{some(run.unmapped)} ran with no source map: {cure}"
        if run.blind_spots:
            return State.NOT_MEASURED, run.blind_spots[0]
    if not current:
        return State.NOT_EXECUTED, "no test has run on the files as they are now"
    return State.NOT_EXECUTED, "; ".join(filter(None, ["no test loaded this file", current[-1].cache_warning]))


def _in_loaded_file(statement: ChangedStatement, seen: _Evidence) -> tuple[State, str | None]:
    if seen.file.problem:
        return State.NOT_MEASURED, _PROBLEMS[seen.file.problem]
    if seen.run.blind_spots:
        return State.NOT_MEASURED, seen.run.blind_spots[0]
    spans = [(MODULE_LOADED, 0)] if statement.runs_with_module else statement.spans
    doubtful = seen._replace(hits=seen.doubtful).hits_in(
        spans if seen.has_probe_in(spans) else [*spans, *statement.witnesses]
    )
    if doubtful and doubtful[0].doubt:
        return State.NOT_MEASURED, _DOUBTS[doubtful[0].doubt]
    if statement.runs_with_module:
        return State.NOT_EXECUTED, "no passing test loaded this file"
    counter = statement.counter
    if seen.file.probes is None or (counter and not seen.file.mapped and counter[0] not in seen.file.probes):
        return State.NOT_MEASURED, "it changed after the command had begun: run the tests again"
    if seen.has_probe_in([*statement.spans, *statement.witnesses]):
        return State.NOT_EXECUTED, None
    if seen.file.mapped:
        return State.NOT_MEASURED, "the compiled code has no probe point for it: it is unreachable, or was dropped"
    return State.NOT_EXECUTED, "it is unreachable"
