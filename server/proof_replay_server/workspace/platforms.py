"""The file watcher of each platform. What the clients need too is in `proof_replay_hook.platforms`."""

import sys
from collections.abc import Callable
from typing import Any

from watchdog.events import EventsLostEvent
from watchdog.observers.api import BaseObserver


def new_observer(
    is_ignored: Callable[[str], bool],
    sync_folder: str,
    on_exhausted: Callable[[], None],
    on_folder_moved: Callable[[], None],
) -> BaseObserver:
    """Only inotify needs a watch for each folder, so only there are ignored ones left out."""
    if sys.platform == "linux":
        from proof_replay_server.workspace.pruned_inotify import pruned_observer

        return pruned_observer(is_ignored, sync_folder, on_exhausted, on_folder_moved)
    return _fsevents_observer()


def _fsevents_observer() -> BaseObserver:
    from watchdog.observers.fsevents import FSEventsEmitter

    class Emitter(FSEventsEmitter):
        def queue_events(self, timeout: float, events: list[Any]) -> None:  # type: ignore[override]
            # watchdog passes over the flag by which FSEvents says that it has dropped events.
            if any(event.must_scan_subdirs for event in events):
                self.queue_event(EventsLostEvent(self.watch.path))
            super().queue_events(timeout, events)

    return BaseObserver(Emitter)
