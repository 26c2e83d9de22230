"""Wakes those who wait for a new event or a changed file. It holds no queue, so a slow reader stalls nobody."""

import threading
from collections.abc import Callable
from typing import NamedTuple


class Versions(NamedTuple):
    events: int = 0
    files: int = 0


class ChangeFeed:
    def __init__(self) -> None:
        self._condition = threading.Condition()
        self.versions = Versions()
        self.is_closed = False
        # One entry for each open stream.
        self.readers: set[object] = set()

    def note(self, *, events: int = 0, files: int = 0) -> None:
        """With neither, it only makes readers look again at whether they are still wanted."""
        with self._condition:
            self.versions = Versions(self.versions.events + events, self.versions.files + files)
            self._condition.notify_all()

    def close(self) -> None:
        self.is_closed = True
        self.note()

    def wait(self, seen: Versions, is_wanted: Callable[[], bool]) -> bool:
        """False once the reader should end."""
        with self._condition:
            self._condition.wait_for(lambda: self.versions != seen or self.is_closed or not is_wanted())
        return not self.is_closed and is_wanted()
