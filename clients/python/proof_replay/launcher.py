"""Finds the daemon's process, starts it, and waits for it to end."""

import fcntl
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from proof_replay.errors import ProofReplayError
from proof_replay.roots import STATE_FOLDER

_PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.05


def daemon_command(root: Path) -> list[str]:
    # -P keeps the project's own files off the daemon's import path.
    return [sys.executable, "-P", "-m", "proof_replay_server", str(root)]


def running_socket(root: Path) -> str | None:
    try:
        address = json.loads((root / STATE_FOLDER / "daemon.json").read_bytes())
        if address["root"] != str(root) or os.stat(address["socket"]).st_uid != os.getuid():
            return None
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect(address["socket"])
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return str(address["socket"])


def ensure_daemon(root: Path) -> str:
    """The daemon's socket. Any number of clients may race here: the lock lets one daemon live."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (found := running_socket(root)) is None:
        if time.monotonic() > deadline:
            raise ProofReplayError("the daemon does not answer: see `proof-replay daemon logs`", "daemon-unavailable")
        if _is_locked(root):
            time.sleep(_POLL_SECONDS)
        else:
            _launch(root)
    return found


def wait_until_stopped(root: Path) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while _is_locked(root):
        if time.monotonic() > deadline:
            raise ProofReplayError("the daemon has not stopped: see `proof-replay daemon logs`", "daemon-unavailable")
        time.sleep(_POLL_SECONDS)


def _is_locked(root: Path) -> bool:
    try:
        with (root / STATE_FOLDER / "daemon.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _launch(root: Path) -> None:
    daemon = subprocess.Popen(
        [*daemon_command(root), "--report"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd="/",
        start_new_session=True,
        text=True,
    )
    assert daemon.stdout
    line = "it printed nothing"
    with daemon.stdout as output:
        for line in output:
            word, _, rest = line.strip().partition(" ")
            if word in ("ready", "busy"):
                return
            if word == "error":
                slug, _, cause = rest.partition(" ")
                raise ProofReplayError(cause, slug)
    raise ProofReplayError(f"the daemon did not start: {line.strip()}", "daemon-unavailable")
