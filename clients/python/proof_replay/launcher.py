"""Finds the daemon's process, starts it, and waits for it to end."""

import fcntl
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from proof_replay.errors import DaemonFrozen, ProofReplayError
from proof_replay.platforms import lock_holder
from proof_replay.roots import STATE_FOLDER
from proof_replay_hook.roots import is_same_folder
from proof_replay_hook.wire import greets
from proof_replay_stubs.version import VERSION

_PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.05
# How long a daemon has to show a sign of life. A busy one does so at once.
GREETING_SECONDS = 5
# A daemon gives the calls that it is serving 10 s to end.
_SHUTDOWN_SECONDS = 15


def daemon_command(root: Path) -> list[str]:
    # -P keeps the project's own files off the daemon's import path.
    return [sys.executable, "-P", "-m", "proof_replay_server", str(root)]


def running_socket(root: Path, patience: float = GREETING_SECONDS) -> str | None:
    """Raises DaemonFrozen if the socket is there, and the daemon behind it is silent."""
    path = _published_socket(root)
    try:
        if path is None or os.stat(path).st_uid != os.getuid():
            return None
        if not greets(os.fsencode(path), patience):
            raise DaemonFrozen
    except (OSError, ValueError):
        return None
    return path


def is_serving(root: Path) -> bool:
    """Whether a daemon is running. This reads only files, so it also works in a sandbox that blocks sockets."""
    return _published_socket(root) is not None and _is_locked(root)


def has_crashed(root: Path) -> bool:
    """A daemon that stops cleanly deletes its address file, so an address with no lock holder means a crash."""
    return _published_socket(root) is not None and not _is_locked(root)


def is_outdated(root: Path) -> bool:
    try:
        serving = (root / STATE_FOLDER / "daemon.version").read_text(errors="replace")
    except OSError:
        return False
    theirs, ours = ([int(part) for part in re.findall(r"\d+", text)[:3]] for text in (serving, VERSION))
    return bool(theirs) and theirs < ours


def ensure_daemon(root: Path) -> str | None:
    """Starts the daemon if need be, and returns its socket. None if it is running but a sandbox blocks the socket.

    Several clients may start a daemon at once. Only the one that gets the lock keeps running.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (found := running_socket(root)) is None:
        if is_serving(root):
            return None
        if time.monotonic() > deadline:
            raise DaemonFrozen
        if _is_locked(root):
            time.sleep(_POLL_SECONDS)
        else:
            _refuse_in_sandbox()
            _launch(root)
    return found


def end_daemon(root: Path, ask_to_stop: Callable[[], bool]) -> bool:
    """Asks the daemon to stop, and sends signals if it does not agree or does not exit. False if there was none."""
    pid_file = root / STATE_FOLDER / "daemon.pid"
    if not _is_locked(root):
        return False
    # The kernel names the lock's holder, and is asked again before each signal. So a pid is never a reused one, and
    # a successor that another client has started meanwhile is left alone.
    pid = lock_holder(pid_file)

    def is_running() -> bool:
        return _is_locked(root) and (pid is None or lock_holder(pid_file) == pid)

    has_agreed = is_serving(root) and ask_to_stop()
    if has_agreed and _ends(is_running, _PATIENCE_SECONDS):
        return True
    # A stopped process sees no SIGTERM until it is continued.
    for signals in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
        for number in signals:
            if pid and is_running():
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, number)
        if _ends(is_running, _SHUTDOWN_SECONDS):
            return True
    cause = "the daemon does not stop, and cannot be killed from here: `fuser .proof-replay/daemon.lock` finds it"
    raise ProofReplayError(cause, "daemon-unavailable")


def wait_until_withdrawn(root: Path, socket_path: str) -> None:
    """Waits until this socket is gone. Waiting for the lock would not do: another client may start a new daemon."""
    if not _ends(lambda: _published_socket(root) == socket_path and _is_locked(root), _PATIENCE_SECONDS):
        raise ProofReplayError("the daemon has not stopped: see `proof-replay daemon logs`", "daemon-unavailable")


def _ends(is_running: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while is_running():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _published_socket(root: Path) -> str | None:
    try:
        path, _, served_root = os.fsdecode((root / STATE_FOLDER / "daemon.address").read_bytes()).partition("\n")
    except OSError:
        return None
    return path if is_same_folder(os.fsencode(served_root), os.fsencode(root)) else None


def _refuse_in_sandbox() -> None:
    try:
        with socket.socket(socket.AF_UNIX) as probe, tempfile.TemporaryDirectory() as folder:
            probe.bind(f"{folder}/s")
    except PermissionError as error:
        cause = "sockets are blocked here and no daemon is running: run `proof-replay daemon start` outside the sandbox"
        raise ProofReplayError(cause, "daemon-unavailable") from error
    except OSError:
        return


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
