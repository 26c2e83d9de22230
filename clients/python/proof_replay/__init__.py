"""The client of the Proof Replay daemon. Importing it starts nothing. docs/api.md shows its use."""

from pathlib import Path
from typing import TYPE_CHECKING

from proof_replay.errors import DaemonGone, ProofReplayError
from proof_replay.platforms import require_supported_platform, start_grpc_without_fork_handlers
from proof_replay_hook.platforms import IS_MAC

if TYPE_CHECKING:
    from proof_replay.workspace import Workspace

__all__ = ["DaemonGone", "ProofReplayError", "connect"]


def connect(root: str | Path | None = None) -> "Workspace":
    """The workspace at `root`, or else the one around the current folder. Its first call starts the daemon."""
    require_supported_platform()
    # On Linux no program is started by a fork, and the caller may rely on the handlers for forks of its own.
    if IS_MAC:
        start_grpc_without_fork_handlers()
    # Imported here because gRPC takes a tenth of a second to load.
    from proof_replay.workspace import Workspace

    return Workspace(root)
