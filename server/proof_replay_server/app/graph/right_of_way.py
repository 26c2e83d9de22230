"""Lets a long query stand still for hooks and verdicts. They need none of its locks, but share Python's interpreter."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# However many calls come, a query waits no longer than the first at a time, and then works for the second.
_WAIT_SECONDS = 1.0
_WORK_SECONDS = 0.1


class RightOfWay:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._takers = 0
        self._working_until = 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        with self._changed:
            self._takers += 1
        try:
            yield
        finally:
            with self._changed:
                self._takers -= 1
                self._changed.notify_all()

    def give(self) -> None:
        if self._takers and time.monotonic() >= self._working_until:
            with self._changed:
                self._changed.wait_for(lambda: not self._takers, _WAIT_SECONDS)
            self._working_until = time.monotonic() + (_WORK_SECONDS if self._takers else 0)
