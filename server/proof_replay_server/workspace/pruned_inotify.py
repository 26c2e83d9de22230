"""An inotify observer that never watches ignored folders. watchdog offers no public way to prune."""

import os
from collections.abc import Callable

from watchdog.observers.inotify import InotifyEmitter, InotifyObserver, InotifyWatchGroup
from watchdog.observers.inotify_c import InotifyEvent


def pruned_observer(is_ignored: Callable[[str], bool], also: str, on_exhausted: Callable[[], None]) -> InotifyObserver:
    """`is_ignored` takes a folder's absolute path. The folder `also` is watched whatever it says."""

    class PrunedGroup(InotifyWatchGroup):
        def _add_all_callbacks(self, path: bytes) -> None:
            if path != self.path and is_ignored(os.fsdecode(path)):
                return
            self._add_callback(path)
            if path == self.path:
                self._add_callback(os.fsencode(also))
            for parent, folders, _ in os.walk(path):
                paths = {name: os.path.join(parent, name) for name in folders}
                folders[:] = [
                    name
                    for name, folder in paths.items()
                    if not os.path.islink(folder) and not is_ignored(os.fsdecode(folder))
                ]
                for name in folders:
                    self._add_callback(paths[name])

        def _add_callback(self, path: bytes) -> None:
            super()._add_callback(path)
            # Once it runs, watchdog only logs that the system has no more watches.
            if self.is_active and self._find_node_by_path(path) is None and os.access(path, os.R_OK):
                on_exhausted()

        def _move_watches(self, move_src_path: bytes, move_dst_path: bytes) -> bool:
            was_watched = super()._move_watches(move_src_path, move_dst_path)
            if was_watched:
                # A folder inside it may have been ignored only under the old name.
                self._add_all_callbacks(move_dst_path)
            return was_watched

        def _recursive_simulate(self, src_path: bytes) -> list[InotifyEvent]:
            # The event for a new folder already has all of it rescanned.
            return []

    class PrunedEmitter(InotifyEmitter):
        def is_alive(self) -> bool:
            return super().is_alive() and self._inotify_fd.is_alive()

        def on_thread_start(self) -> None:
            self._inotify = PrunedGroup(
                self._inotify_fd,
                os.fsencode(self.watch.path),
                is_recursive=True,
                event_mask=self.get_event_mask_from_filter(),
            )

    observer = InotifyObserver()
    observer._emitter_class = PrunedEmitter
    return observer
