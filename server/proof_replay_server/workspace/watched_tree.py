"""The files as they are now: from the disk, or from the watcher once a marker shows that it has caught up."""

import logging
import os
import posixpath
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from proof_replay_server.model.config import Config
from proof_replay_server.model.errors import BadConfig, BadInput
from proof_replay_server.model.layered import Layered, layered, paths_under
from proof_replay_server.model.trees import FileState, Snapshot, apply_delta, delta_between
from proof_replay_server.workspace.config_file import read_config
from proof_replay_server.workspace.ignore import IgnoreMatcher, read_rules
from proof_replay_server.workspace.scanner import Scanner
from proof_replay_server.workspace.state import StateFolder
from proof_replay_server.workspace.watcher import WHOLE_TREE, Watcher

log = logging.getLogger(__name__)

_RULE_FILES = (".gitignore", "package.json")
# So many changes are a checkout, after which git may track other files.
_MANY_PATHS = 200
# Each hook works through the layer, while a new foundation costs one pass over the tree.
_THICKEST_LAYER = 256
# A new watcher takes all the watches that are free for a moment, so it is not tried often.
_RETRY_SECONDS = 60
_DISTRUST_SECONDS = 3600
# A file is stamped a moment before its write is done and told of.
_WRITE_NS = 50 * 10**6


class Look(NamedTuple):
    snapshot: Snapshot
    # The time up to which the watcher had told of every write. 0 if the files were read from the disk.
    watched_ns: int = 0


class WatchedTree:
    def __init__(self, state: StateFolder, scanner: Scanner) -> None:
        self._state = state
        self._scanner = scanner
        self._watcher: Watcher | None = None
        self._retry_at = 0.0
        self._trusted_from = 0.0
        # Held while dirty paths are read, and while the watcher is replaced.
        self._lock = threading.Lock()
        self._snapshot: Layered[FileState] = layered({})
        self._last_look = Look({})
        self._dirty_lock = threading.Lock()
        self._dirty: set[str] = set()
        self._are_rules_stale = True
        # Called whenever `refresh` has something to do.
        self.on_dirty: Callable[[], None] = lambda: None

    @property
    def problem(self) -> str:
        watcher = self._watcher
        return watcher.problem if watcher else ""

    @property
    def is_retry_due(self) -> bool:
        return time.monotonic() >= self._retry_at

    def read(self, matcher: IgnoreMatcher) -> Snapshot:
        """Always from the disk. Whatever the watcher has missed is made good."""
        known, last_look = self._snapshot, self._last_look
        found = self._scanner.scan(matcher)
        delta = delta_between(known, found)
        snapshot = _thinned(apply_delta(known, delta))
        if self._watcher_for(matcher):
            self._distrust_if_missed(matcher, last_look, snapshot)
            self.mark_dirty(*delta)
        return snapshot

    def look(self, matcher: IgnoreMatcher) -> Look:
        """From the watcher if it can be relied on. Some writes give no event, so this alone proves nothing."""
        # Files with another clock are on another machine, whose writes give no event.
        is_trusted = time.monotonic() >= self._trusted_from and not self._state.file_clock().offset_ns
        return (is_trusted and self._watched(matcher)) or Look(self.read(matcher))

    def refresh(self) -> Snapshot:
        """With all that the watcher has told of so far, under today's ignore rules. One thread at a time calls it."""
        try:
            # The rules are read first if they are known to have changed, so that nothing newly ignored is stored.
            for _ in range(2):
                if self._are_rules_stale:
                    self._follow_rules()
                with self._lock:
                    self._read_dirty()
        except Exception as error:
            self._retry_at, self._are_rules_stale = time.monotonic() + _RETRY_SECONDS, True
            if isinstance(error, BadInput):
                # With too many files, each save would set off another count.
                self.stop()
            raise
        return self._snapshot

    def catch_up(self) -> None:
        """After this, `refresh` has every earlier write."""
        watcher = self._watcher
        if watcher and not watcher.catch_up():
            self.mark_dirty(WHOLE_TREE)

    def expect(self, matcher: IgnoreMatcher) -> None:
        """These rules were just read. Those of git's config and of the workspace's change with no event."""
        if not self._watcher_for(matcher):
            self._are_rules_stale = True
            self.on_dirty()

    def mark_dirty(self, *paths: str) -> None:
        with self._dirty_lock:
            self._dirty.update(paths)
            if WHOLE_TREE in paths or len(self._dirty) > _MANY_PATHS or any(map(_is_rule_file, paths)):
                self._are_rules_stale = True
        if paths:
            self.on_dirty()

    def stop(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            watcher.stop()

    def _watcher_for(self, matcher: IgnoreMatcher) -> Watcher | None:
        """A run keeps the rules that it began with, and the watcher knows nothing of what other rules hide from it."""
        watcher = self._watcher
        return watcher if watcher and watcher.matcher.rules == matcher.rules else None

    def _watched(self, matcher: IgnoreMatcher) -> Look | None:
        watcher, began_ns = self._watcher_for(matcher), time.time_ns()
        if not (watcher and watcher.catch_up()):
            return None
        with self._lock:
            self._read_dirty()
            if self._watcher is not watcher:
                return None
            self._last_look = Look(self._snapshot, began_ns)
            return self._last_look

    def _distrust_if_missed(self, matcher: IgnoreMatcher, earlier: Look, on_disk: Snapshot) -> None:
        root, until_ns = self._state.root, earlier.watched_ns - _WRITE_NS
        missed = missed_in(root, earlier.snapshot, on_disk, until_ns) if earlier.watched_ns else {}
        # The files of a folder that was moved since are old too, but the watcher will have told of that.
        if missed and (now := self._watched(matcher)):
            for path, state in missed.items():
                if _hash_of(now.snapshot.get(path)) == _hash_of(earlier.snapshot.get(path)) != _hash_of(state):
                    log.warning("the watcher missed a write to %s, so for an hour hooks read the whole tree", path)
                    self._trusted_from = time.monotonic() + _DISTRUST_SECONDS
                    break

    def _follow_rules(self) -> None:
        self._are_rules_stale = False
        try:
            config, _ = read_config(self._state.config)
        except BadConfig:
            # The next command that needs the config reports it.
            config = Config()
        matcher = IgnoreMatcher(read_rules(self._state.root, config.exclude))
        watcher = self._watcher_for(matcher)
        if watcher and not (self.is_retry_due if self.problem else watcher.is_outdated):
            return
        if self.problem:
            log.warning("the watcher starts anew: %s", self.problem)
        with self._lock:
            self.stop()
            # The watch starts before the scan, so that no edit falls between them.
            self._watcher, self._last_look = Watcher(self._state, matcher, self.mark_dirty), Look({})
            with self._dirty_lock:
                self._dirty.add(WHOLE_TREE)
        if self.problem:
            self._retry_at = time.monotonic() + _RETRY_SECONDS

    def _read_dirty(self) -> None:
        with self._dirty_lock:
            dirty, self._dirty = self._dirty, set()
        watcher, known = self._watcher, self._snapshot
        if not (watcher and dirty):
            return
        try:
            if WHOLE_TREE in dirty:
                delta = delta_between(known, self._scanner.scan(watcher.matcher))
            else:
                # A folder that is moved away gives no events for its files.
                before = {path: known[path] for path in paths_under(known, dirty)}
                delta = delta_between(before, self._scanner.scan_each(watcher.matcher, dirty))
                # A new folder gives none either.
                if any(map(_is_rule_file, delta.keys() - dirty)):
                    self._are_rules_stale = True
        except Exception:
            with self._dirty_lock:
                self._dirty.add(WHOLE_TREE)
            raise
        self._snapshot = _thinned(apply_delta(known, delta))


def missed_in(root: Path, watched: Snapshot, on_disk: Snapshot, until_ns: int) -> dict[str, FileState | None]:
    """What the disk shows to have happened by that time, and the watcher's files lack."""
    differing = delta_between(watched, on_disk).items()
    return {p: own for p, own in differing if (own.changed_ns if own else changed_ns_of(root / p)) <= until_ns}


def changed_ns_of(path: Path) -> int:
    """For a file that is gone, that of the nearest folder, which is no earlier than the removal."""
    try:
        return os.lstat(path).st_ctime_ns
    except OSError:
        return changed_ns_of(path.parent)


def _thinned(snapshot: Layered[FileState]) -> Layered[FileState]:
    return layered(snapshot.whole) if len(snapshot.layer) > _THICKEST_LAYER else snapshot


def _hash_of(state: FileState | None) -> str | None:
    return state.hash if state else None


def _is_rule_file(path: str) -> bool:
    return posixpath.basename(path) in _RULE_FILES
