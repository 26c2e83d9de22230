"""What the recorder in an agent's shell looks for: `spool/shell/SESSION/`, with a plan and the running call."""

import os
import re
import shutil
from pathlib import Path

from msgspec import json

from proof_replay_server.workspace.spool import ShellCall, replace_file

# For a shell that does not know its session.
_LATEST = "latest"


class ShellPlan:
    def __init__(self, folder: Path, external_session_id: str) -> None:
        self._path = folder / f"of_{re.sub('[^A-Za-z0-9_-]', '_', external_session_id)[:100]}"

    def holds_plan_for(self, call: ShellCall) -> bool:
        try:
            known = json.decode((self._path / "call").read_bytes(), type=ShellCall)
        except (OSError, ValueError):
            return False
        return (known.run_id, known.tree_blob) == (call.run_id, call.tree_blob)

    def publish(self, call: ShellCall, plan: bytes | None) -> None:
        self._path.mkdir(parents=True, exist_ok=True)
        if plan:
            replace_file(self._path / "plan", plan)
        replace_file(self._path / "call", json.encode(call))
        latest = self._path.with_name(_LATEST)
        if not latest.is_symlink() or os.readlink(latest) != self._path.name:
            latest.unlink(missing_ok=True)
            latest.symlink_to(self._path.name)

    def withdraw(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)
