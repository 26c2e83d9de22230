"""Finds the workspace that a command applies to."""

import os
from pathlib import Path

from proof_replay.errors import ProofReplayError
from proof_replay_hook.platforms import real_path
from proof_replay_hook.roots import workspace_root

STATE_FOLDER = ".proof-replay"


def find_root(given: str | Path | None, start: Path | None = None) -> Path:
    """`given`, or else the root of the project that `start` is in. Outside any project, `start` itself is the root."""
    if given is not None:
        root = Path(real_path(given))
        if not root.is_dir():
            raise ProofReplayError(f"{given} is not a folder", "bad-input")
        return root
    here = Path(real_path(start or Path.cwd()))
    found = workspace_root(os.fsencode(here))
    return Path(os.fsdecode(found)) if found else here
