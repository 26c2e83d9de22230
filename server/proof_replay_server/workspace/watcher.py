"""Tells which paths may have changed. A verdict that can say "proven" never relies on it."""

import errno
import os
import secrets
import threading
from collections.abc import Callable

from watchdog import events
from watchdog.observers.api import BaseObserver

from proof_replay_server.workspace import platforms
from proof_replay_server.workspace.ignore import IgnoreMatcher
from proof_replay_server.workspace.state import StateFolder

WHOLE_TREE = ""
# watchdog holds events back for half a second after a move out of the tree. A rescan is quicker.
_PATIENCE_SECONDS = 0.1
_EXHAUSTED = "the system has no more watches: raise fs.inotify.max_user_watches and max_user_instances"

# Without a filter, reading a file is an event too.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, state: StateFolder, matcher: IgnoreMatcher, on_dirty: Callable[[str], None]) -> None:
        self._root = str(state.root)
        self._sync_folder = state.sync
        self._awaited: dict[str, threading.Event] = {}
        self.matcher = matcher
        self._on_dirty = on_dirty
        self._failure = ""
        # It may have lost some watches, and must be replaced.
        self.is_outdated = False
        self._observer = self._new_observer()
        try:
            self._observer.schedule(self, self._root, recursive=True, event_filter=_EVENTS)
            self._observer.start()
        except OSError as error:
            is_exhausted = error.errno in (errno.ENOSPC, errno.EMFILE)
            self._failure = _EXHAUSTED if is_exhausted else f"cannot watch the workspace: {error}"

    @property
    def problem(self) -> str:
        alive = self._observer.is_alive() and all(emitter.is_alive() for emitter in self._observer.emitters)
        return self._failure or ("" if alive else "the watcher's thread has died")

    def stop(self) -> None:
        self._observer.stop()

    def catch_up(self) -> bool:
        """True once every earlier write has been told of. Events keep their order, so a new file comes after them."""
        if self.problem or self.is_outdated:
            return False
        # FSEvents may repeat events from before the watch began, so no watcher reuses a name of an earlier one.
        cookie = self._sync_folder / secrets.token_hex(8)
        seen = self._awaited[str(cookie)] = threading.Event()
        try:
            cookie.touch()
            cookie.unlink()
            # Watches may have been lost while those writes were worked through.
            return seen.wait(_PATIENCE_SECONDS) and not (self._failure or self.is_outdated)
        except OSError:
            return False
        finally:
            del self._awaited[str(cookie)]

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if seen := self._awaited.get(os.fsdecode(event.src_path)):
            seen.set()
        if isinstance(event, events.EventsLostEvent):
            self._on_dirty(WHOLE_TREE)
            return
        is_ignored = self.matcher.ignores_folder if event.is_directory else self.matcher.ignores_file
        for absolute in filter(None, (event.src_path, event.dest_path)):
            path = self._relative(os.fsdecode(absolute))
            folder, _, name = path.rpartition("/")
            # Such a file makes its folder a worktree, whose files are not this workspace's.
            if name == ".git" and folder and not self.matcher.ignores_folder(folder):
                self._on_dirty(folder)
            elif not is_ignored(path):
                self._on_dirty(path)

    def _new_observer(self) -> BaseObserver:
        return platforms.new_observer(
            lambda folder: self.matcher.ignores_folder(self._relative(folder)),
            str(self._sync_folder),
            self._note_exhausted,
            self._note_moved_folder,
        )

    def _note_exhausted(self) -> None:
        self._failure = _EXHAUSTED

    def _note_moved_folder(self) -> None:
        """watchdog keeps its watches by path, and loses some if a folder moves again before it has followed."""
        self.is_outdated = True
        self._on_dirty(WHOLE_TREE)

    def _relative(self, absolute: str) -> str:
        return absolute.removeprefix(self._root).lstrip("/")
