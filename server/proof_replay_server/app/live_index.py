"""Keeps the tree, its blobs and the index current in the background."""

import logging
import posixpath
import threading
from collections.abc import Callable, Mapping

from proof_replay_server.graph.index import Index
from proof_replay_server.model.config import Config
from proof_replay_server.model.errors import BadConfig
from proof_replay_server.model.outline import Outline
from proof_replay_server.model.trees import Tree, tree_of
from proof_replay_server.workspace.config_file import read_config
from proof_replay_server.workspace.ignore import IgnoreMatcher, read_rules
from proof_replay_server.workspace.scanner import Scanner
from proof_replay_server.workspace.state import StateFolder
from proof_replay_server.workspace.watcher import WHOLE_TREE, Watcher

log = logging.getLogger(__name__)

# One save is several events.
_SETTLE_SECONDS = 0.02
# Past this many dirty paths, one walk of the tree is cheaper.
_MANY_PATHS = 200
_RULE_FILES = (".gitignore", "package.json")


class LiveIndex:
    def __init__(self, state: StateFolder, scanner: Scanner, index: Index) -> None:
        self._state = state
        self._scanner = scanner
        self._index = index
        self._watcher: Watcher | None = None
        self._matcher: IgnoreMatcher | None = None
        self._refresh_lock = threading.Lock()
        self._dirty_lock = threading.Lock()
        self._dirty = {WHOLE_TREE}
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self.tree: Tree = {}
        self.outlines: Mapping[str, Outline] = {}

    @property
    def problem(self) -> str:
        return self._watcher.problem if self._watcher else ""

    def start(self, on_change: Callable[[], None]) -> None:
        self._wake.set()
        threading.Thread(target=self._work, args=[on_change], name="live-index", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        if self._watcher:
            self._watcher.stop()

    def rescan(self, config: Config) -> Mapping[str, Outline]:
        """Read the ignore rules and the whole tree again, and wait for the index."""
        with self._refresh_lock:
            rules = read_rules(self._state.root, config.exclude)
            if self._matcher is None or rules != self._matcher.rules or self.problem:
                self._matcher = IgnoreMatcher(rules)
                if self._watcher:
                    self._watcher.stop()
                # The watch starts before the scan, so that no edit falls between them.
                self._watcher = Watcher(self._state.root, self._matcher, self._mark_dirty)
            return self._publish(tree_of(self._scanner.scan(self._matcher)))

    def _mark_dirty(self, path: str) -> None:
        with self._dirty_lock:
            self._dirty.add(path)
        self._wake.set()

    def _work(self, on_change: Callable[[], None]) -> None:
        while self._wake.wait() and not self._stopping.wait(_SETTLE_SECONDS):
            self._wake.clear()
            with self._dirty_lock:
                dirty, self._dirty = self._dirty, set()
            try:
                self._refresh(dirty)
                on_change()
            except Exception:
                if not self._stopping.is_set():
                    log.exception("the index could not be brought up to date")

    def _refresh(self, dirty: set[str]) -> None:
        if self._matcher and WHOLE_TREE not in dirty and len(dirty) <= _MANY_PATHS:
            with self._refresh_lock:
                found = {
                    p: digest
                    for path in dirty
                    for p, digest in tree_of(self._scanner.scan(self._matcher, path)).items()
                }
                if not any(posixpath.basename(path) in _RULE_FILES for path in (*dirty, *found)):
                    # A folder that is moved away gives no events for its files.
                    folders = tuple(f"{path}/" for path in dirty)
                    kept = {
                        p: digest for p, digest in self.tree.items() if p not in dirty and not p.startswith(folders)
                    }
                    self._publish(kept | found)
                    return
        try:
            config, _ = read_config(self._state.config)
        except BadConfig:
            # The next command that needs the config reports it.
            config = Config()
        self.rescan(config)

    def _publish(self, tree: Tree) -> Mapping[str, Outline]:
        self.tree = tree
        self.outlines = self._index.update(tree)
        return self.outlines
