"""Checks against the disk, once the hook has been answered, what the watcher said of the files around a test run."""

import logging
import threading
from collections.abc import Callable, Container

log = logging.getLogger(__name__)

# The hook's own thread gets this long to answer first.
_HEAD_START_SECONDS = 0.05


class Audits:
    def __init__(self) -> None:
        # Each running one, with its run's id and the signal to begin at once.
        self._running: dict[threading.Thread, tuple[str, threading.Event]] = {}
        self._lock = threading.Lock()

    def start(self, run_id: str, audit: Callable[[], None]) -> None:
        hurry = threading.Event()
        thread = threading.Thread(target=self._work, args=[audit, hurry], name="audit")
        with self._lock:
            thread.start()
            self._running[thread] = run_id, hurry

    def finish(self, of_runs: Container[str] | None = None) -> None:
        """Call this before test runs are judged, and before an agent may write over what the watcher missed."""
        with self._lock:
            running = list(self._running.items())
        for thread, (run_id, hurry) in running:
            if of_runs is None or run_id in of_runs:
                hurry.set()
                thread.join()

    def _work(self, audit: Callable[[], None], hurry: threading.Event) -> None:
        hurry.wait(_HEAD_START_SECONDS)
        try:
            audit()
        except Exception:
            log.exception("the files around a test run could not be checked")
        finally:
            with self._lock:
                del self._running[threading.current_thread()]
