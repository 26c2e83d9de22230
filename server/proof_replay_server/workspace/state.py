"""The state folder, `.proof-replay/`."""

import os
import time
from pathlib import Path

from proof_replay_server.model.file_clock import FileClock

STATE_FOLDER = ".proof-replay"
CONFIG_PATH = f"{STATE_FOLDER}/config.json"


class StateFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.path = root / STATE_FOLDER
        self.config = root / CONFIG_PATH
        self.ledger = self.path / "ledger.db"
        self.spool = self.path / "spool"
        self.late_hooks = self.spool / "hooks"
        self.shell_plans = self.spool / "shell"
        self.file_calls = self.spool / "calls"
        self.graph_cache = self.path / "graph.db"
        self.sync = self.path / "sync"
        self.lock = self.path / "daemon.lock"
        self.pid = self.path / "daemon.pid"
        self.timed_out = self.path / "daemon.timed-out"
        self.address = self.path / "daemon.address"
        self.version = self.path / "daemon.version"
        self.log = self.path / "daemon.log"
        # Shared by all the user's workspaces. TMPDIR may be too long for a socket's path, or private to a shell.
        self.outside = Path(f"/tmp/proof-replay-{os.getuid()}")
        self.edit_notes = self.outside / "edits"

    def file_clock(self) -> FileClock:
        """Measured anew each time, since either clock may be set."""
        before_ns = time.time_ns()
        os.utime(self.spool)
        stamp_ns = self.spool.stat().st_ctime_ns
        return FileClock.from_sample(before_ns, stamp_ns, time.time_ns())

    def create(self) -> None:
        self.path.mkdir(mode=0o700, exist_ok=True)
        # A clone that brings config.json brings the folder with git's mode.
        self.path.chmod(0o700)
        for folder in (self.spool, self.late_hooks, self.shell_plans, self.file_calls, self.sync):
            folder.mkdir(exist_ok=True)
        ignore_file = self.path / ".gitignore"
        if not ignore_file.exists():
            ignore_file.write_text("*\n!config.json\n")
