"""Asks the graph for the fewest test files whose run would give what a verdict lacks."""

from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from proof_replay_server.app.graph.imports_now import ImportsNow
from proof_replay_server.app.graph.queries import importing_tests
from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.state.live_index import LiveIndex
from proof_replay_server.app.state.observations import Observations
from proof_replay_server.commands.narrowing import narrowed
from proof_replay_server.graph.resolve.import_graph import ImportGraph
from proof_replay_server.model.facts import Advice
from proof_replay_server.model.trees import FileKind
from proof_replay_server.model.verdict import State, Verdict
from proof_replay_server.proof.assessment import Assessment
from proof_replay_server.proof.judgement import Judgement

_MOST_FILES = 8
_MOST_PLACES = 500


class Adviser:
    def __init__(self, live: LiveIndex, imports: ImportsNow, observations: Observations) -> None:
        self._imports = imports
        self._live = live
        self._observations = observations

    def verdict(self, comparison: Comparison, judgement: Judgement) -> Verdict:
        assessment = judgement.assessment
        return judgement.verdict(self.advise(comparison, assessment) if assessment.facts.statements else Advice())

    def advise_without_waiting(self, comparison: Comparison, assessment: Assessment) -> Advice:
        """Only the tests that import the change, and only if that is quickly known, since a hook must not wait."""
        if not self._live.is_ready:
            return Advice()
        with self._imports.of(comparison, may_wait=False) as graph:
            return _importers(graph, comparison, assessment) if graph else Advice()

    def advise(self, comparison: Comparison, assessment: Assessment) -> Advice:
        if not self._live.is_ready:
            return Advice()
        facts, states = assessment.facts, [entry.shown for entry in assessment.measured]
        self._observations.catch_up()
        with self._imports.of(comparison, may_wait=True) as graph:
            if graph is None:
                return Advice()
            places = {(state.file, state.line): state.state for state in states if state.file in graph.files}
            nearest = {place: self._nearest_test(graph, comparison, *place) for place in islice(places, _MOST_PLACES)}
            test_files = {path for path, summary in graph.files.items() if summary.tests}
            advice = _importers(graph, comparison, assessment)
        # Any edit makes all evidence stale, so the command must bring all of it back.
        hits = (hit for run in facts.test_runs[-3:] for file in run.probed.values() for hit in file.hits)
        files = {
            *filter(None, nearest.values()),
            *{tests[0] for hit in hits if (tests := [test.file for test in hit.tests] or hit.test_files)},
            *(test.file for test, failed in facts.failed_tests.items() if not failed.retired),
            *(own.test.file for own in assessment.not_rerun if own.test.file),
            *(path for path in comparison.changed(FileKind.TEST) if path in test_files),
        }
        unrun = (nearest.get(place) for place, state in places.items() if state is State.NOT_EXECUTED)
        advice = replace(advice, nearest_test=next(unrun, None) or "")
        if not (files and files < test_files and len(files) <= _MOST_FILES and all(nearest.values())):
            return advice
        return replace(advice, command=_command_for(files, comparison))

    def _nearest_test(self, graph: ImportGraph, comparison: Comparison, path: str, line: int) -> str | None:
        """One that ran the function around the line, else one that imports its file."""
        observed = self._observations.of_file(path, graph.tree)
        around = [
            node for node in comparison.index.outline_in(path, graph.tree).nodes if node.line <= line <= node.end_line
        ]
        ran = (file for node in reversed(around) for seen in observed.get(node.id, ()) for file in seen.test_files)
        return next(ran, None) or next((test.file for test in importing_tests(graph, [path])), None)


def _importers(graph: ImportGraph, comparison: Comparison, assessment: Assessment) -> Advice:
    history = assessment.history
    changed = [path for path in history.trees.changed_files() if path in graph.files]
    ran = {result.test.file for run in history.fresh_runs for result in run.results}
    # Which files a command with no known runner has run is not known.
    if not any(ran):
        return Advice()
    files = [test.file for test in importing_tests(graph, changed)]
    unrun = sorted(set(files) - ran)
    command = _command_for(unrun, comparison) if 0 < len(unrun) <= _MOST_FILES else ""
    whole = "npm test" if unrun and len(unrun) > _MOST_FILES and "test" in comparison.scripts_at("") else ""
    return Advice(importing_tests=len(files), unrun_tests=tuple(unrun), command_for_unrun=command or whole)


def _command_for(files: Iterable[str], comparison: Comparison) -> str:
    argv, cwd = next(((run.argv, run.cwd) for run in reversed(comparison.test_runs)), (("npm", "test"), ""))
    return narrowed(argv, cwd, sorted(files), comparison.scripts_at) or ""
