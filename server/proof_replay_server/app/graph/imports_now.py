"""The imports of the files that a verdict has just read.

This is apart from the live graph, so that no verdict waits for a query or for the index.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.graph.resolve.import_graph import ImportGraph
from proof_replay_server.model.trees import Delta, delta_between

# How many files are parsed on the spot if the index has not come to them yet.
_MOST_PARSED = 200
_MOST_PARSED_IN_A_HOOK = 10


class ImportsNow:
    def __init__(self, workspace: WorkspaceFiles) -> None:
        self._index = workspace.index
        self._graph = ImportGraph(workspace.sources.read_blob, workspace.index.surface)
        self._lock = threading.Lock()
        # The graph's tree is this baseline, but for these paths.
        self._baseline_blob = ""
        self._differing: set[str] = set()

    @contextmanager
    def of(self, comparison: Comparison, *, may_wait: bool) -> Iterator[ImportGraph | None]:
        """None if that would take long."""
        if not self._lock.acquire(blocking=may_wait):
            yield None
            return
        try:
            is_current = self._follow(comparison, _MOST_PARSED if may_wait else _MOST_PARSED_IN_A_HOOK)
            yield self._graph if is_current else None
        finally:
            self._lock.release()

    def _follow(self, comparison: Comparison, most_parsed: int) -> bool:
        delta = self._changes(comparison)
        indexed = self._index.indexed({path: digest for path, digest in delta.items() if digest})
        if len(self._index.unparsed(indexed)) > most_parsed:
            return False
        if delta:
            self._graph.apply(delta, {path: self._index.summary(path, digest) for path, digest in indexed.items()})
        self._baseline_blob, self._differing = comparison.run.started.baseline_blob, set(comparison.delta)
        return True

    def _changes(self, comparison: Comparison) -> Delta:
        known, now = self._graph.tree, comparison.now
        if comparison.run.started.baseline_blob != self._baseline_blob:
            return delta_between(known, now)
        return {
            path: now.get(path) for path in (*self._differing, *comparison.delta) if now.get(path) != known.get(path)
        }
