"""Makes a Python start programs as it does on macOS, and gives a daemon a watcher that is not inotify."""

import os
import subprocess
import sys

subprocess._USE_VFORK = subprocess._USE_POSIX_SPAWN = False

if "proof_replay_server" in sys.orig_argv:
    import watchdog.observers
    from watchdog.observers.polling import PollingObserverVFS

    from proof_replay_server.workspace import platforms

    def polling_observer(*_):
        """Like FSEvents, it is not pruned, and it is late and merges events."""
        return PollingObserverVFS(os.lstat, os.scandir, polling_interval=0.3)

    watchdog.observers.Observer = platforms.new_observer = polling_observer
