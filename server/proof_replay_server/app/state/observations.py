"""Which test files were seen to run each function, and whether that still holds."""

import threading
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.errors import LedgerDamaged
from proof_replay_server.model.events import EventType, RunStarted, StoredTestRun, TestCompleted
from proof_replay_server.model.evidence import Execution, TestRun
from proof_replay_server.model.graph import Observation
from proof_replay_server.model.trees import Tree, apply_delta

# How many of the latest test commands a new daemon reads from the ledger.
_MOST_COMMANDS = 30


class _Sighting(NamedTuple):
    test_run_id: str
    calls: int
    file_hash: str | None
    # Test file -> its hash.
    test_files: dict[str, str | None]
    calls_by_file: dict[str, int]


class Observations:
    def __init__(self, ledger: Ledger) -> None:
        self._events = ledger.events
        self._blobs = ledger.blobs
        self._trees = ledger.trees
        self._lock = threading.Lock()
        self._seq = 0
        # Path -> node id -> its sightings, newest first. A test file stands only in the newest that has it.
        self._sightings: defaultdict[str, dict[str, list[_Sighting]]] = defaultdict(dict)
        # Path -> its hash in the last test run that would have noticed any of its functions running.
        self._counted: dict[str, str] = {}
        # The same for the last one in which they may have run unnoticed.
        self._uncounted: dict[str, str] = {}

    def catch_up(self) -> None:
        with self._lock:
            for event in self._events.newest_facts(EventType.TEST_COMPLETED, self._seq, _MOST_COMMANDS):
                self._seq = event.seq
                with suppress(LedgerDamaged):
                    started = self._events.facts(event.run_id, 0, EventType.RUN_STARTED)[0].data(RunStarted)
                    baseline = self._trees.get(started.baseline_blob)
                    for stored in event.data(TestCompleted).test_runs:
                        self._add(stored, baseline)

    def of_file(self, path: str, now: Tree) -> dict[str, tuple[Observation, ...]]:
        """By node id. An observation is stale once the function's file, or a test file of it, has changed."""
        with self._lock:
            known = dict(self._sightings.get(path, {}))
        found = {
            node_id: tuple(filter(None, (_observation(s, path, now) for s in own))) for node_id, own in known.items()
        }
        return {node_id: observations for node_id, observations in found.items() if observations}

    def is_counted(self, path: str, now: Tree) -> bool:
        """Whether a function of the file that has no observation is known not to have run."""
        return self._counted.get(path) == now[path] != self._uncounted.get(path)

    def _add(self, stored: StoredTestRun, baseline: Tree) -> None:
        run = self._blobs.get_value(stored.blob, TestRun)
        tree = apply_delta(baseline, run.tree)
        has_gaps = run.unfinished or run.blind_spots or run.unmapped or run.stale_builds or run.cache_warning
        if run.uncounted is not None and not (has_gaps or run.is_challenge):
            self._counted.update(tree.items())
        self._uncounted.update((path, tree.get(path, "")) for path in run.uncounted or ())
        for execution in self._blobs.get_value(stored.executions_blob, list[Execution]):
            files = {file: tree.get(file) for file in execution.test_files if file}
            own = self._sightings[execution.file]
            older = (
                seen._replace(
                    test_files={file: digest for file, digest in seen.test_files.items() if file not in files}
                )
                for seen in own.get(execution.node_id, ())
            )
            calls = dict(zip(execution.test_files, execution.calls_by_file, strict=False))
            newest = _Sighting(run.id, execution.count, tree.get(execution.file), files, calls)
            own[execution.node_id] = [newest, *(seen for seen in older if seen.test_files)]


def _observation(seen: _Sighting, path: str, now: Tree) -> Observation | None:
    files = {file: digest for file, digest in seen.test_files.items() if file in now}
    is_stale = now.get(path) != seen.file_hash or any(now[file] != digest for file, digest in files.items())
    if seen.test_files and not files:
        return None
    calls = tuple(seen.calls_by_file.get(file, 0) for file in files)
    return Observation(tuple(files), seen.calls, is_stale, seen.test_run_id, calls)
