"""Finds the workspace that a command means."""

import os
from pathlib import Path

from proof_replay.errors import ProofReplayError

STATE_FOLDER = ".proof-replay"


def find_root(given: str | Path | None, start: Path | None = None) -> Path:
    """The nearest folder with a state folder; else the repository; else the nearest package; else here."""
    if given is not None:
        root = Path(given).resolve()
        if not root.is_dir():
            raise ProofReplayError(f"{given} is not a folder", "bad-input")
        return root
    here = (start or Path.cwd()).resolve()
    upward = [here, *here.parents]
    for folder in upward:
        if (folder / STATE_FOLDER).is_dir():
            return folder
        # A home folder under git holds dotfiles, and is no project.
        if _is_repository(folder) and folder != Path.home():
            return folder
    return next((folder for folder in upward if (folder / "package.json").exists() and folder != Path.home()), here)


def _is_repository(folder: Path) -> bool:
    """Codex's sandbox puts an empty `.git` in each folder that it may write to, /tmp included."""
    marker = folder / ".git"
    return os.path.exists(marker / "HEAD") or (os.path.isfile(marker) and os.path.getsize(marker) > 0)
