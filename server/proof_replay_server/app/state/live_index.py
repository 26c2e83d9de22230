"""Keeps the tree, its blobs and the graph current in the background."""

import logging
import posixpath
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from proof_replay_server.app.state.change_feed import ChangeFeed
from proof_replay_server.graph.resolve.code_graph import CodeGraph
from proof_replay_server.model.config import Config
from proof_replay_server.model.errors import BadConfig, BadInput, ProofReplayError
from proof_replay_server.model.trees import Delta, Tree, delta_between, tree_of
from proof_replay_server.workspace.config_file import read_config
from proof_replay_server.workspace.ignore import IgnoreMatcher, read_rules
from proof_replay_server.workspace.scanner import Scanner
from proof_replay_server.workspace.state import StateFolder
from proof_replay_server.workspace.watcher import WHOLE_TREE, Watcher

log = logging.getLogger(__name__)

# Saving a file causes several events, so the index waits this long for the last.
_SETTLE_SECONDS = 0.02
# Past this many dirty paths, one walk of the tree is cheaper.
_MANY_PATHS = 200
# A new watcher takes all the watches that are free for a moment, so it is not tried often.
_RETRY_SECONDS = 60
_RULE_FILES = (".gitignore", "package.json")


class LiveIndex:
    def __init__(self, state: StateFolder, scanner: Scanner, graph: CodeGraph, feed: ChangeFeed) -> None:
        self._feed = feed
        self._state = state
        self._scanner = scanner
        # Use it only inside `current`. Reading a count from it is safe anywhere.
        self.graph = graph
        self._watcher: Watcher | None = None
        self._matcher: IgnoreMatcher | None = None
        self._graph_lock = threading.RLock()
        self._dirty_lock = threading.Lock()
        self._dirty = {WHOLE_TREE}
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._retry_at = 0.0
        self.is_ready = False
        # Why the last update failed.
        self.failure = ""

    @property
    def problem(self) -> str:
        watcher = self._watcher
        return watcher.problem if watcher else ""

    def files(self) -> Tree:
        """As the graph last saw them."""
        with self._graph_lock:
            return dict(self.graph.tree)

    def start(self, on_change: Callable[[], None]) -> None:
        self._wake.set()
        threading.Thread(target=self._work, args=[on_change], name="live-index", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        if self._watcher:
            self._watcher.stop()

    def poll_if_degraded(self, *, is_followed: bool) -> None:
        """Without a watcher, queries rescan by themselves. Polling is only needed while a client waits for changes."""
        if (self.problem or self.failure) and (is_followed or time.monotonic() >= self._retry_at):
            self._mark_dirty(WHOLE_TREE)

    @contextmanager
    def current(self, *, rescan: bool = False) -> Iterator[CodeGraph]:
        """The graph with every write so far in it. It does not change meanwhile."""
        with self._graph_lock:
            if rescan or (self._watcher and not self._watcher.catch_up()):
                self._mark_dirty(WHOLE_TREE)
            self._refresh()
            yield self.graph

    def _mark_dirty(self, path: str) -> None:
        with self._dirty_lock:
            self._dirty.add(path)
        self._wake.set()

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
        with self._dirty_lock:
            dirty, self._dirty = self._dirty, set()
        try:
            delta = self._changes_at(dirty)
            delta = self._changes_anywhere() if delta is None else delta
            self.graph.apply(delta)
        except Exception as error:
            self.failure, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS
            with self._dirty_lock:
                self._dirty.add(WHOLE_TREE)
            if isinstance(error, BadInput):
                # With too many files, each save would set off another count.
                self._stop_watching()
            raise
        self.is_ready, self.failure = True, ""
        self._feed.note(files=int(bool(delta)))

    def _changes_at(self, dirty: set[str]) -> Delta | None:
        """None if the whole tree must be read."""
        if self._matcher is None or WHOLE_TREE in dirty or len(dirty) > _MANY_PATHS:
            return None
        found = {p: digest for path in dirty for p, digest in tree_of(self._scanner.scan(self._matcher, path)).items()}
        tree = self.graph.tree
        # A folder that is moved away gives no events for its files.
        folders = tuple(f"{path}/" for path in dirty if path not in found)
        known = {path: tree[path] for path in (*dirty, *found) if path in tree}
        known |= {path: digest for path, digest in tree.items() if path.startswith(folders)} if folders else {}
        delta = delta_between(known, found)
        return None if any(posixpath.basename(path) in _RULE_FILES for path in (*dirty, *delta)) else delta

    def _changes_anywhere(self) -> Delta:
        try:
            config, _ = read_config(self._state.config)
        except BadConfig:
            # The next command that needs the config reports it.
            config = Config()
        rules = read_rules(self._state.root, config.exclude)
        is_retry = bool(self.problem) and time.monotonic() >= self._retry_at
        if self._matcher is None or rules != self._matcher.rules or is_retry:
            if self.problem:
                log.warning("the watcher starts anew: %s", self.problem)
            self._stop_watching()
            self._matcher = IgnoreMatcher(rules)
            # The watch starts before the scan, so that no edit falls between them.
            self._watcher = Watcher(self._state, self._matcher, self._mark_dirty)
            if self.problem:
                self._retry_at = time.monotonic() + _RETRY_SECONDS
        tree = tree_of(self._scanner.scan(self._matcher))
        # The cache may hold files that went while no daemon was running.
        gone = dict.fromkeys(path for path in self.graph.index.paths() if path not in tree)
        return gone | delta_between(self.graph.tree, tree)

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.stop()
        self._watcher = self._matcher = None
