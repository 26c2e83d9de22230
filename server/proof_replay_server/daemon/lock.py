"""The lock that makes a daemon the only one of its workspace. The kernel frees it however the process ends."""

import fcntl
import os
import time
from pathlib import Path

_ATTEMPTS = 5


class WorkspaceLock:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)

    def acquire(self) -> bool:
        # Clients take a shared lock for an instant, to see whether a daemon lives.
        for _ in range(_ATTEMPTS):
            try:
                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.003)
            else:
                return True
        return False

    def name_holder(self, path: Path) -> None:
        """Takes a POSIX lock too. Unlike an `flock`, it tells its holder's pid, which `daemon stop` may need.

        It is on a file of its own, because on macOS the two kinds of lock exclude each other.
        """
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)
        fcntl.lockf(descriptor, fcntl.LOCK_EX)
        os.write(descriptor, b"%d\n" % os.getpid())

    def is_in_place(self) -> bool:
        """False once the state folder has been removed or moved: another daemon could then start."""
        try:
            return os.path.samestat(os.fstat(self._descriptor), self._path.stat())
        except OSError:
            return False
