"""Turns a recording into test runs."""

import posixpath
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from proof_replay_server.evidence import records
from proof_replay_server.evidence.attribution import Attribution
from proof_replay_server.evidence.blind_spots import blind_spots, cache_warning, served_otherwise
from proof_replay_server.evidence.executions import ExecutionCounter
from proof_replay_server.evidence.grouping import Group, group_processes
from proof_replay_server.evidence.probes import probed_files
from proof_replay_server.evidence.recording import Process, Recording
from proof_replay_server.evidence.results import Results, command_results, hidden_exit_code, runner_results
from proof_replay_server.evidence.tree_at_start import TreeAtStart, tree_at_start
from proof_replay_server.languages.registry import Languages
from proof_replay_server.model.events import TestStarted
from proof_replay_server.model.evidence import Execution, Outcome, Problem, TestId, TestRun
from proof_replay_server.model.file_clock import FileClock
from proof_replay_server.model.outline import Outline
from proof_replay_server.model.trees import UNKNOWN_CONTENT, Delta, Snapshot, Tree, delta_between

# SvelteKit's entry files have no source map, but they only import the project's code, and hold none of it.
_ENTRY_FILES = ".svelte-kit/generated/"


@dataclass(frozen=True)
class Command:
    """A command that has ended, and the trees around it."""

    started: TestStarted
    started_ns: int
    ended_ns: int
    exit_code: int | None
    interruption: str
    baseline: Tree
    before: Tree
    after: Snapshot
    languages: Languages
    # For a file of the tree: a build wrote it.
    is_built: Callable[[str], bool] = lambda _: False
    clock: FileClock = field(default_factory=FileClock)
    # When `after` had been read.
    scanned_ns: int = 2**63

    def is_measured(self, path: str) -> bool:
        return self.languages.is_measured(path, self.after[path].hash if path in self.after else self.before.get(path))

    @property
    def as_test(self) -> TestId:
        folder = f"cd {self.started.cwd} && " if self.started.cwd else ""
        return TestId("", (folder + shlex.join(self.started.argv),))


class Found(NamedTuple):
    test_run: TestRun
    executions: list[Execution]
    # Empty unless it is a finished pass in watch mode.
    pass_key: str


def read_test_runs(
    recording: Recording, command: Command, outline: Callable[[str, str], Outline], is_wanted: Callable[[str], bool]
) -> list[Found]:
    """`is_wanted` is asked about each pass key."""
    groups = [group for group in group_processes(recording) if is_wanted(group.pass_key)]
    outcomes = [
        runner_results(group)
        if group.root
        else command_results(group, command.as_test, command.exit_code, cache_warning(group, command.started.argv))
        for group in groups
    ]
    exit_code = command.exit_code or hidden_exit_code(recording.processes)
    unexplained = 0 if any(results.has_failure for results in outcomes) else exit_code
    found = []
    for number, (group, results) in enumerate(zip(groups, outcomes, strict=True), 1):
        reader = _GroupReader(group, results, command, recording.damage)
        test_run_id = f"{command.started.recording_id}.{group.pass_key or number}"
        test_run = reader.test_run(test_run_id, 0 if group.pass_key else unexplained)
        found.append(Found(test_run, reader.executions(outline), group.pass_key))
    return found


class _GroupReader:
    def __init__(self, group: Group, results: Results, command: Command, damage: str) -> None:
        self._group = group
        self._results = results
        self._command = command
        self._damage = damage
        self._attribution = Attribution(group, command.as_test)
        self._sources = list(_sources_of(group.processes))
        self._at_start = self._tree_at_start()

    def test_run(self, test_run_id: str, unexplained_exit: int) -> TestRun:
        group, command, tree = self._group, self._command, self._at_start.tree
        results = list(self._results.by_test.values())
        if self._damage:
            # A lost line could have been the one that told a pass from a failure.
            results = [result for result in results if result.outcome is Outcome.FAILED and group.root]
        delta = delta_between(command.baseline, tree)
        has_credit = not self._damage and (group.root or any(r.outcome is Outcome.PASSED for r in results))
        probed = probed_files(group, self._attribution, delta, command.started.argv)
        root_exit = group.root.exit.code if group.root and group.root.exit else 0
        cause = self._damage or ("" if group.pass_key else command.interruption)
        unfinished = [cause] if cause else self._results.unfinished
        stale = sorted({source.file for source in self._sources if source.problem is Problem.STALE_BUILD})
        gaps = [gap.message for process in group.processes for gap in process.all(records.Gap)]
        gaps += (notice.message for process in group.processes for notice in process.all(records.Notice))
        unmapped = {source.file for source in self._sources if not source.mapped and self._is_output(source.file)}
        test_files = tuple(sorted({result.test.file for result in results if result.test.file}))
        return TestRun(
            id=test_run_id,
            command=command.started.command,
            argv=command.started.argv,
            cwd=command.started.cwd,
            runner=group.runner,
            tree=delta,
            created=self._at_start.created,
            rewritten=self._at_start.rewritten,
            written_after=self._at_start.written_after,
            results=tuple(results),
            unfinished=tuple(unfinished),
            unexplained_exit=0 if self._results.has_failure else root_exit or unexplained_exit,
            probed=probed if has_credit else {file: replace(found, hits=()) for file, found in probed.items()},
            loaded=frozenset(source.file for source in self._sources if source.file in tree),
            loaded_with=self._loaded_with({r.test.file for r in results if r.outcome is Outcome.FAILED}),
            loaded_by=self._loaded_by(test_files),
            test_files=test_files,
            environment=next((p.start.environment for p in group.processes if p.start.environment), {}),
            run_directly=self._run_directly(),
            stale_builds=tuple(stale),
            unmapped=tuple(sorted(unmapped)),
            blind_spots=blind_spots(group, command.started.argv),
            served_otherwise=served_otherwise(group),
            uncounted=self._uncounted(),
            cache_warning=cache_warning(group, command.started.argv),
            warnings=tuple(
                dict.fromkeys([*unfinished[:3], *list(dict.fromkeys(gaps))[:3], *self._content_warnings(stale, delta)])
            ),
        )

    def executions(self, outline: Callable[[str, str], Outline]) -> list[Execution]:
        tree = self._at_start.tree
        counter = ExecutionCounter(lambda file: outline(file, tree[file]) if file in tree else None)
        for process in self._group.processes:
            for counts in process.all(records.Counts):
                test_files = self._attribution.files_at(process, counts.at)
                for file, functions in counts.files.items():
                    counter.add(file, functions, test_files)
        return counter.executions()

    def _uncounted(self) -> frozenset[str]:
        found: set[str] = set()
        for process in self._group.processes:
            has_counts = _has_all_counts(process)
            for script in process.all(records.ScriptLoaded):
                is_counted = has_counts and not script.is_in_browser
                found.update(source.file for source in script.sources if source.problem or not is_counted)
        return frozenset(found)

    def _tree_at_start(self) -> TreeAtStart:
        command = self._command
        own = [self._group.root] if self._group.root else self._group.programs
        started_ns = int(own[0].start.started_at * 1e6) if own else command.started_ns
        ends = [process.exit for process in own]
        # The end is rounded down to a millisecond when it is written.
        ended_ns = max(int((end.ended_at + 1) * 1e6) for end in ends if end) if ends and all(ends) else command.ended_ns
        loaded = defaultdict(set)
        for source in self._sources:
            loaded[source.file].add(source.hash)
        return tree_at_start(
            command.before,
            command.after,
            loaded,
            (started_ns, ended_ns),
            command.ended_ns,
            command.languages,
            command.clock,
            command.scanned_ns,
        )

    def _loaded_with(self, test_files: set[str]) -> dict[str, frozenset[str]]:
        found = {}
        for host in self._group.hosts:
            own = {self._group.source_of(start.file) for start in host.all(records.FileStarted)}
            loaded = frozenset(source.file for source in _sources_of([host]))
            found.update(dict.fromkeys(own & test_files, loaded))
        return found

    def _loaded_by(self, test_files: tuple[str, ...]) -> dict[str, str]:
        bit_of = {file: 1 << position for position, file in enumerate(test_files)}
        bits_of = cache(lambda files: sum(bit_of.get(file, 0) for file in set(files)))
        found: defaultdict[str, int] = defaultdict(int)
        for process in self._group.processes if test_files else ():
            for script in process.all(records.ScriptLoaded):
                bits = bits_of(self._attribution.files_at(process, script.at))
                for source in script.sources:
                    found[source.file] |= bits
        return {file: f"{bits:x}" for file, bits in found.items() if bits and file in self._at_start.tree}

    def _run_directly(self) -> frozenset[str]:
        group, started = self._group, self._command.started
        entries = [process.start.entry for process in group.programs]
        test_files = [start.file for host in group.hosts for start in host.all(records.FileStarted)]
        # `./repro.sh`, or `python repro.py`.
        named = [posixpath.normpath(posixpath.join(started.cwd, word)) for word in started.argv[:2]]
        paths = (
            *map(group.source_of, (*entries, *test_files)),
            *(path for path in named if not self._command.is_measured(path)),
        )
        return frozenset(path for path in paths if path in self._at_start.tree)

    def _is_output(self, path: str) -> bool:
        command = self._command
        if _ENTRY_FILES in path:
            return False
        return (path not in command.before and path not in command.after) or command.is_built(path)

    def _content_warnings(self, stale: list[str], delta: Delta) -> list[str]:
        moved = [
            path for path, digest in delta.items() if digest == UNKNOWN_CONTENT and self._command.is_measured(path)
        ]
        return [
            *(f"the build of {path} is out of date, so this run proves nothing: build again" for path in stale[:1]),
            *(f"{path} changed while the command ran" for path in moved[:1]),
        ]


def _has_all_counts(process: Process) -> bool:
    """They are taken at the exit, and after each test file: Vitest kills a worker that has done its files."""
    starts = process.all(records.FileStarted)
    has_done_its_files = 0 < len(starts) <= len(process.all(records.FileEnded)) and not starts[-1].owns_process
    return (process.exit is not None or has_done_its_files) and bool(process.all(records.Counts))


def _sources_of(processes: list[Process]) -> Iterable[records.LoadedSource]:
    return (source for p in processes for script in p.all(records.ScriptLoaded) for source in script.sources)
