"""An inotify observer that never watches ignored folders. watchdog offers no public way to prune."""

import os
from collections.abc import Callable

from watchdog.observers.inotify import InotifyEmitter, InotifyObserver, InotifyWatchGroup
from watchdog.observers.inotify_c import InotifyEvent


def pruned_observer(
    is_ignored: Callable[[str], bool], also: str, on_exhausted: Callable[[], None], on_folder_moved: Callable[[], None]
) -> InotifyObserver:
    """`is_ignored` takes a folder's absolute path. The folder `also` is watched whatever it says."""

    class PrunedGroup(InotifyWatchGroup):
        def on_event(self, event: InotifyEvent) -> None:
            if event.is_directory and (event.is_moved_from or event.is_moved_to):
                path = self._build_event_source_path(event)
                if path is None or not is_ignored(os.fsdecode(path)):
                    on_folder_moved()
                    return
            super().on_event(event)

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
