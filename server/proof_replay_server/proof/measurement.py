"""The state of each changed statement: it ran, it never ran, or the recorder could not tell."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from proof_replay_server.model.changes import ChangedStatement, Detection, Span
from proof_replay_server.model.evidence import MODULE_LOADED, Doubt, Hit, ProbedFile, Problem, TestId, TestRun
from proof_replay_server.model.verdict import State, StatementState
from proof_replay_server.proof.history import History
from proof_replay_server.proof.wording import some

_TESTS_NAMED = 5
_MODULE: tuple[Span, ...] = ((MODULE_LOADED, 0),)
_PROBLEMS = {
    Problem.STALE_BUILD: "its build is out of date: build again, from clean if need be",
    Problem.NO_SOURCE_MAP: "it ran transformed, with no source map: turn on the transformer's `sourceMap` option",
    Problem.LOADED_FIRST: "a preload or a plugin of Bun's loaded it before the recorder could: "
    "have the preload import it inside a hook, with `await import()`",
    Problem.LOADED_AS_DATA: "it is imported as text or as a file, where probes would show: "
    "run a test of it without that import",
    Problem.PAGE_META: "Nuxt runs the code in its `definePageMeta` from a copy that has no source map: "
    "move that code to a file of its own, such as one in `middleware/`",
    Problem.LINE_SEPARATORS: "compilers count lines differently around U+2028, U+2029 or a lone CR: escape them",
}
_DOUBTS = {
    Doubt.OVERLAP: "it ran while a passing and a failing test overlapped: run the passing one alone",
    Doubt.UNREAD: "only a counter could see this branch, and its process was killed first: run the tests again",
    Doubt.WARM_UP: (
        "it ran only for a request before the first test, such as the check that the server is up: "
        "let a test ask for it, or point `webServer.url` at a static file"
    ),
    Doubt.OUTSIDE_RUNNER: "it ran in a program outside the runner's tests: record that program as a command of its own",
}
_UNPLANNED = "it had no probe in that test run: run the tests again"
_DROPPED = (
    "the compiler dropped it or left it out of the source map: remove it if it is dead code, "
    "or test it without minifying, a coverage tool or an optimiser such as the React Compiler"
)
_IN_A_COMPONENT = "its source has no place for a probe: add a test that reaches it, in jsdom or on a dev server"
_BEFORE_THE_TESTS = (
    "it ran only before the first test, in the build or as the server started: "
    "add a test that reaches it, on a dev server if the page is prerendered"
)
_NO_PLACE = "no probe can go there without changing what it does: move this code to a statement of its own"

_Finding = tuple[State, str | None]


class Measured(NamedTuple):
    statement: ChangedStatement
    shown: StatementState
    # The test files under which it ran.
    test_files: frozenset[str]
    # For an operand: the statement around it ran.
    holder_ran: bool
    # The tests that were seen to run it. Empty if it ran only while its module loaded.
    tests: frozenset[TestId] = frozenset()


class _Evidence(NamedTuple):
    """One file in one fresh test run."""

    run: TestRun
    file: ProbedFile
    # Both are in order of offset. Only `hits` show that code ran under a passing test.
    hits: list[Hit]
    doubtful: list[Hit]

    def detection_of(self, statement: ChangedStatement) -> Detection:
        """Breakpoints could not see operands, so in their recordings an operand stands for its statement."""
        own = self.as_probed(statement)
        return own.holder if own.holder and not self.file.is_inline else own.detection

    def as_probed(self, statement: ChangedStatement) -> ChangedStatement:
        """Its file may have been formatted since this test run."""
        return statement.reformatted.get(self.run.tree.get(statement.file) or "", statement)

    def has_probe_for(self, detection: Detection) -> bool:
        """Is there a probe that would have been hit if the code had run?"""
        return _any_in(self.file.probes or (), detection.entry if self.file.is_inline else detection.spans)

    def stand_in(self, detection: Detection) -> tuple[Sequence[Span], str]:
        """Where a hit shows that code with no probe of its own has run, and why."""
        if self.has_probe_for(detection):
            return (), ""
        if detection.runs_with_module:
            return _MODULE, "it runs when its module loads"
        if witness := detection.witness:
            return (*witness.spans, *self.stand_in(witness)[0]), "code that must run with it ran"
        return (), ""

    def can_refute(self, detection: Detection) -> bool:
        if self.has_probe_for(detection):
            return True
        return bool(detection.runs_with_witness and detection.witness and self.can_refute(detection.witness))


def measure(history: History, statements: Sequence[ChangedStatement] | None = None) -> list[Measured]:
    """By default, of the changed statements."""
    in_source = _evidence_in(history, history.facts.measuring_runs if history.fresh_runs else ())
    return [_with_source_probes(history, own, in_source[own.shown.file]) for own in as_recorded(history, statements)]


def as_recorded(history: History, statements: Sequence[ChangedStatement] | None = None) -> list[Measured]:
    """By the recorder alone."""
    evidence = _evidence_in(history, history.fresh_runs)
    statements = history.facts.statements if statements is None else statements
    return [_measure(history, statement, evidence[statement.file]) for statement in statements]


def _with_source_probes(history: History, recorded: Measured, evidence: list[_Evidence]) -> Measured:
    if not evidence or recorded.shown.state is State.EXECUTED:
        return recorded
    found = _measure(history, recorded.statement, evidence)
    if found.shown.reason and found.shown.reason == recorded.statement.detection.if_unlocated:
        found = found._replace(shown=replace(found.shown, reason=_IN_A_COMPONENT))
    elif found.shown.reason == _DOUBTS[Doubt.WARM_UP]:
        found = found._replace(shown=replace(found.shown, reason=_BEFORE_THE_TESTS))
    # Of unrun code, the recorder gives a reason only if it did not see the file load.
    was_loaded_unseen = bool(recorded.shown.reason) and any(seen.hits for seen in evidence)
    is_news = found.shown.state is State.EXECUTED or recorded.shown.state is State.NOT_MEASURED or was_loaded_unseen
    return found._replace(holder_ran=found.holder_ran or recorded.holder_ran) if is_news else recorded


def _evidence_in(history: History, runs: Sequence[TestRun]) -> defaultdict[str, list[_Evidence]]:
    evidence: defaultdict[str, list[_Evidence]] = defaultdict(list)
    for run in runs:
        passing = history.passing_files(run)
        for path, file in run.probed.items():
            hits = sorted(file.hits, key=lambda hit: hit.offset)
            counted_hits = [hit for hit in hits if hit.tests or passing.intersection(hit.test_files)]
            evidence[path].append(_Evidence(run, file, counted_hits, [hit for hit in hits if hit.doubt]))
    return evidence


def _measure(history: History, statement: ChangedStatement, evidence: list[_Evidence]) -> Measured:
    hits, inference = _hits([] if statement.unmeasurable else [(s, s.detection_of(statement)) for s in evidence])
    if statement.holder and not any(seen.file.is_inline for seen in evidence):
        inference = "version 0.5.0 recorded this, and saw only the statement around it"
    state, reason = (State.EXECUTED, inference) if hits else _why_not_run(history, statement, evidence)
    tests = tuple(dict.fromkeys(test for hit in hits for test in hit.tests))
    shown = StatementState(
        file=statement.file,
        line=statement.line,
        column=statement.column,
        end_line=statement.end_line,
        end_column=statement.end_column,
        state=state,
        kind=statement.kind,
        text=statement.text,
        reason=reason,
        tests=tuple(map(str, tests[:_TESTS_NAMED])),
    )
    holders = [(seen, holder) for seen in evidence if (holder := seen.as_probed(statement).holder)]
    holder_ran = bool(statement.holder and (hits or _hits(holders)[0]))
    test_files = frozenset(file for hit in hits for file in hit.test_files)
    return Measured(statement, shown, test_files, holder_ran, frozenset(tests))


def _hits(observed: list[tuple[_Evidence, Detection]]) -> tuple[list[Hit], str | None]:
    """The hits that show that it ran, with an explanation if they are on other code."""
    if hits := [hit for seen, detection in observed for hit in _hits_in(seen.hits, detection.spans)]:
        return hits, None
    inference = None
    for seen, detection in observed:
        spans, reason = seen.stand_in(detection)
        if found := _hits_in(seen.hits, spans):
            hits += found
            inference = f"it has no probe of its own: {reason}"
    return hits, inference


def _why_not_run(history: History, statement: ChangedStatement, evidence: list[_Evidence]) -> _Finding:
    if statement.unmeasurable:
        return State.NOT_MEASURED, statement.unmeasurable
    if evidence:
        # A test that timed out under probes, and passed without them, may be the one that reaches this code.
        trusted = [seen for seen in evidence if not history.disturbed_but_cured(seen.run)] or evidence
        findings = [_in_loaded_file(seen.detection_of(statement), seen) for seen in trusted]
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


def _in_loaded_file(detection: Detection, seen: _Evidence) -> _Finding:
    file = seen.file
    if file.problem:
        return State.NOT_MEASURED, _PROBLEMS[file.problem]
    stand_in = seen.stand_in(detection)[0]
    if doubt := next((hit.doubt for hit in _hits_in(seen.doubtful, [*detection.spans, *stand_in])), None):
        return State.NOT_MEASURED, _DOUBTS[doubt]
    if obstacle := file.obstacle or next(iter(() if file.is_in_sight else seen.run.blind_spots), ""):
        return State.NOT_MEASURED, obstacle
    if seen.can_refute(detection):
        return State.NOT_EXECUTED, None
    if MODULE_LOADED in (start for start, _ in stand_in):
        return State.NOT_EXECUTED, "no passing test loaded this file"
    if file.probes is None or not file.is_inline:
        return State.NOT_MEASURED, _UNPLANNED
    return State.NOT_MEASURED, detection.if_unlocated or (_DROPPED if file.mapped else _NO_PLACE)


def _hits_in(hits: list[Hit], spans: Sequence[Span]) -> list[Hit]:
    def index(offset: int) -> int:
        return bisect_left(hits, offset, key=lambda hit: hit.offset)

    return [hit for start, end in spans for hit in hits[index(start) : index(end)]]


def _any_in(offsets: Sequence[int], spans: Sequence[Span]) -> bool:
    return any(bisect_left(offsets, start) < bisect_left(offsets, end) for start, end in spans)
