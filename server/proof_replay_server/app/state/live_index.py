"""Keeps the tree, its blobs and the graph current in the background."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from proof_replay_server.app.state.change_feed import ChangeFeed
from proof_replay_server.graph.resolve.code_graph import CodeGraph
from proof_replay_server.model.errors import ProofReplayError
from proof_replay_server.model.trees import Delta, Tree, delta_between, tree_of
from proof_replay_server.workspace.watched_tree import WatchedTree
from proof_replay_server.workspace.watcher import WHOLE_TREE

log = logging.getLogger(__name__)

# Saving a file causes several events, so the index waits this long for the last.
_SETTLE_SECONDS = 0.02


class LiveIndex:
    def __init__(self, tree: WatchedTree, graph: CodeGraph, feed: ChangeFeed) -> None:
        self._feed = feed
        self._tree = tree
        # Use it only inside `current`. Reading a count from it is safe anywhere.
        self.graph = graph
        # What the graph was last given.
        self._applied: Tree | None = None
        self._graph_lock = threading.RLock()
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self.is_ready = False
        # Why the last update failed.
        self.failure = ""

    @property
    def problem(self) -> str:
        return self._tree.problem

    def files(self) -> Tree:
        """As the graph last saw them."""
        return self._applied or {}

    def start(self, on_change: Callable[[], None]) -> None:
        self._tree.on_dirty = self._wake.set
        self._wake.set()
        threading.Thread(target=self._work, args=[on_change], name="live-index", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        self._tree.stop()

    def poll_if_degraded(self, *, is_followed: bool) -> None:
        """Without a watcher, queries rescan by themselves. Polling is only needed while a client waits for changes."""
        if (self.problem or self.failure) and (is_followed or self._tree.is_retry_due):
            self._tree.mark_dirty(WHOLE_TREE)

    @contextmanager
    def current(self, *, rescan: bool = False) -> Iterator[CodeGraph]:
        """The graph with every write so far in it. It does not change meanwhile."""
        with self._graph_lock:
            if rescan:
                self._tree.mark_dirty(WHOLE_TREE)
            else:
                self._tree.catch_up()
            self._refresh()
            yield self.graph

    def wait_until_idle(self) -> bool:
        """For work on this thread that nobody waits for. False if files have changed, which come first."""
        with self._graph_lock:
            return not self._wake.is_set()

    def _work(self, on_change: Callable[[], None]) -> None:
        while self._wake.wait() and not self._stopping.wait(_SETTLE_SECONDS):
            self._wake.clear()
            try:
                with self._graph_lock:
                    self._refresh()
                on_change()
            except ProofReplayError as error:
                log.warning("the index could not be brought up to date: %s", error)
            except Exception:
                if not self._stopping.is_set():
                    log.exception("the index could not be brought up to date")

    def _refresh(self) -> None:
        try:
            tree = tree_of(self._tree.refresh())
            delta = self._from_scratch(tree) if self._applied is None else delta_between(self._applied, tree)
            self.graph.apply(delta)
        except Exception as error:
            self.failure, self._applied = str(error), None
            raise
        self.is_ready, self.failure, self._applied = True, "", tree
        self._feed.note(files=int(bool(delta)))

    def _from_scratch(self, tree: Tree) -> Delta:
        # The cache may hold files that went while no daemon was running.
        gone = dict.fromkeys(path for path in self.graph.index.paths() if path not in tree)
        return gone | delta_between(self.graph.tree, tree)
