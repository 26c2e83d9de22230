"""The hook client's slow path: start the daemon, or leave the call in the spool."""

import fcntl
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

_POLL_SECONDS = 0.02
# After a daemon has failed to start, hooks do not try to start another for this long, so the agent is not slowed.
_REST_SECONDS = 30
_MOST_SPOOLED = 10_000


def start_and_retry(root: bytes, send: Callable[[], bytes], deadline: float, patience: float) -> bytes | None:
    """`patience`, unless it is 0, limits the wait for a daemon that holds the lock already, and may be frozen."""
    give_up_at = time.monotonic() + patience if patience else deadline
    state = os.path.join(root, b".proof-replay")
    failure_mark = os.path.join(state, b"daemon.failed")
    if os.path.exists(failure_mark) and 0 <= time.time() - os.path.getmtime(failure_mark) < _REST_SECONDS:
        return None
    daemon = None
    while time.monotonic() < (deadline if daemon else min(deadline, give_up_at)):
        is_serving = _is_locked(os.path.join(state, b"daemon.lock"))
        if not is_serving and daemon is None:
            daemon = _launch(root)
        elif not is_serving and daemon and daemon.poll() is not None:
            os.makedirs(state, mode=0o700, exist_ok=True)
            leave_mark(failure_mark)
            return None
        try:
            return send()
        except (TimeoutError, ConnectionAbortedError):
            return None
        except OSError:
            time.sleep(_POLL_SECONDS)
    return None


def leave_mark(path: bytes) -> None:
    with suppress(OSError):
        open(path, "wb").close()


def remove_mark(path: bytes) -> None:
    with suppress(OSError):
        os.unlink(path)


def spool(root: bytes, call_id: bytes, agent: bytes, payload: bytes) -> None:
    state = os.path.join(root, b".proof-replay")
    folder = os.path.join(state, b"spool", b"hooks")
    if not os.path.isdir(state):
        return
    from proof_replay_hook.masking import masked_payload

    text = masked_payload(payload.decode(errors="surrogateescape"))
    os.makedirs(folder, exist_ok=True)
    if len(os.listdir(folder)) < _MOST_SPOOLED:
        draft = os.path.join(folder, call_id)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(agent + b"\n" + text.encode(errors="surrogateescape"))
        os.rename(draft, draft + b".hook")


def _launch(root: bytes) -> "subprocess.Popen[bytes]":
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", "proof_replay_server", os.fsdecode(root)]
    return subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True)


def _is_locked(path: bytes) -> bool:
    try:
        with open(path, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
