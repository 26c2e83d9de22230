"""Runs one trial's command in the copy, under the recorder."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from proof_replay.challenge.repository import NAME_A_REPOSITORY
from proof_replay.challenge.scratch import ScratchCopy
from proof_replay.errors import ProofReplayError
from proof_replay.platforms import kill_group
from proof_replay.recorder_environment import recorder_environment
from proof_replay_stubs.challenge_pb2 import Trial, TrialHeader

# A mutant may loop for ever. This wrapper kills the command's process group when its standard input closes, which
# happens even if our own process is killed.
_GUARDED = 'exec 3<&0 </dev/null; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-'
# The source has probes of its own.
_WITHOUT_PROBES = {"PROOF_REPLAY_PROBES": "0"}
_POLL_SECONDS = 0.01
_NOT_RUNNABLE = (126, 127)


def run_trial(copy: ScratchCopy, trial: Trial, recording: Path) -> TrialHeader:
    """The recording and the command's `output` are left in `recording`."""
    (recording / "plan").write_bytes(trial.recorder_plan)
    command, cwd = [copy.translated(word) for word in trial.command], copy.root / trial.cwd
    # The command's folder may not exist in the baseline.
    cwd.mkdir(parents=True, exist_ok=True)
    has_failure = _failure_watch(recording) if trial.stops_at_failure else lambda: False
    header, start = TrialHeader(trial_id=trial.id), time.monotonic()
    with (
        (recording / "output").open("wb") as output,
        subprocess.Popen(
            ["/bin/sh", "-c", _GUARDED, "sh", *command],
            cwd=cwd,
            env={**_environment(copy, recording, cwd), **(_WITHOUT_PROBES if trial.channel_placeholder else {})},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as process,
    ):
        try:
            while process.poll() is None and not header.timed_out and not has_failure():
                time.sleep(_POLL_SECONDS)
                header.timed_out = 0 < trial.timeout_seconds < time.monotonic() - start
            if process.returncode is not None:
                header.exit_code = process.returncode if process.returncode >= 0 else 128 - process.returncode
        finally:
            kill_group(process.pid)
    header.seconds = time.monotonic() - start
    header.rewritten.extend(copy.rewritten())
    if header.exit_code in _NOT_RUNNABLE and not any(recording.glob("*.ndjson")):
        cause = (recording / "output").read_text(errors="replace")[-300:]
        raise ProofReplayError(f"cannot run {command[0]} in a copy of the workspace: {cause}", "command-not-run")
    return header


def _environment(copy: ScratchCopy, recording: Path, cwd: Path) -> dict[str, str]:
    def moved(value: str) -> str:
        return twin if (twin := copy.translated(value)) != value and os.path.exists(twin) else value

    return {
        **{
            name: os.pathsep.join(map(moved, value.split(os.pathsep)))
            for name, value in recorder_environment(recording).items()
            if name not in NAME_A_REPOSITORY
        },
        # TMPDIR may lie in a repository of the user's, which git would find from a copy that has none.
        "GIT_CEILING_DIRECTORIES": str(copy.folder),
        "PWD": str(cwd),
        # pnpm would mistake our links for a broken install, and reinstall through them into the real node_modules.
        "pnpm_config_verify_deps_before_run": "false",
        # Turbopack follows no link out of its root, and ours lead to the workspace's dependencies.
        "NEXT_PRIVATE_OUTPUT_TRACE_ROOT": copy.folder_of_both,
    }


def _failure_watch(recording: Path) -> Callable[[], bool]:
    offsets: dict[str, int] = {}

    def has_failure() -> bool:
        for entry in os.scandir(recording):
            if entry.name.endswith(".ndjson") and entry.stat().st_size > offsets.get(entry.name, 0):
                with open(entry, "rb") as file:
                    file.seek(offsets.get(entry.name, 0))
                    lines = [line for line in file if line.endswith(b"\n")]
                offsets[entry.name] = offsets.get(entry.name, 0) + sum(map(len, lines))
                if any(line.startswith(b'{"type":"result"') and b'"outcome":"failed"' in line for line in lines):
                    return True
        return False

    return has_failure
