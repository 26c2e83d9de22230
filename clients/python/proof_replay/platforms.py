"""What the client does differently on Linux and on macOS. More is in `proof_replay_hook.platforms`."""

import os
import signal
import struct
import sys
from contextlib import suppress
from pathlib import Path

from proof_replay.errors import ProofReplayError
from proof_replay_hook.platforms import GRPC_FORK_VARIABLE, IS_MAC

# The fields of `struct flock`, in their order.
_FLOCK = (
    {"start": "q", "length": "q", "pid": "i", "type": "h", "whence": "h"}
    if IS_MAC
    else {"type": "h", "whence": "h", "start": "q", "length": "q", "pid": "i"}
)


def require_supported_platform() -> None:
    if sys.platform not in ("linux", "darwin"):
        cause = f"it runs on Linux and macOS, and this is {sys.platform}: on Windows, use it inside WSL 2"
        raise ProofReplayError(cause, "unsupported-platform")


def start_grpc_without_fork_handlers() -> None:
    """gRPC reads the variable once, at its first channel. It is then taken back, so that no command inherits it."""
    given = os.environ.get(GRPC_FORK_VARIABLE)
    os.environ[GRPC_FORK_VARIABLE] = "0"
    import grpc

    grpc.insecure_channel(f"unix:{os.devnull}").close()
    del os.environ[GRPC_FORK_VARIABLE]
    os.environ.update({} if given is None else {GRPC_FORK_VARIABLE: given})


def lock_holder(path: Path) -> int | None:
    """The process that holds a POSIX lock on the file, as the kernel knows it. None if this process can see none."""
    # Imported here, since Windows has no such module and must get the message above.
    import fcntl

    layout = struct.Struct("".join(_FLOCK.values()) + "0q")
    asked = layout.pack(*(fcntl.F_WRLCK if name == "type" else 0 for name in _FLOCK))
    try:
        with path.open("rb") as file:
            found = dict(zip(_FLOCK, layout.unpack(fcntl.fcntl(file, fcntl.F_GETLK, asked)), strict=True))
    except OSError:
        return None
    return found["pid"] if found["type"] != fcntl.F_UNLCK and found["pid"] > 0 else None


def kill_group(leader: int) -> None:
    # For a group in which only zombies are left, macOS answers EPERM.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
