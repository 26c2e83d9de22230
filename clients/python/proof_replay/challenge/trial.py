"""Runs one trial's command in the copy, under the recorder."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from proof_replay.challenge.repository import NAME_A_REPOSITORY
from proof_replay.challenge.scratch import ScratchCopy
from proof_replay.errors import ProofReplayError
from proof_replay.platforms import kill_group
from proof_replay.recorder_environment import recorder_environment
from proof_replay.roots import STATE_FOLDER
from proof_replay_stubs.challenge_pb2 import Trial, TrialHeader

# A mutant may loop for ever. This wrapper kills the command's process group when its standard input closes, which
# happens even if our own process is killed.
_GUARDED = 'exec 3<&0 </dev/null; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-'
# The source has probes of its own.
_WITHOUT_PROBES = {"PROOF_REPLAY_PROBES": "0"}
# While a recording has this file, the recorder lets none of the project's code run.
_HOLD = "hold"
_POLL_SECONDS = 0.01
_NOT_RUNNABLE = (126, 127)


class Launch:
    """A command that has been started in the copy. Its recording and its `output` are in `recording`."""

    def __init__(self, copy: ScratchCopy, recording: Path, trial: Trial, command: Sequence[str]) -> None:
        self.recording = recording
        self.command = list(command)
        self._copy = copy
        (recording / "plan").write_bytes(trial.recorder_plan)
        cwd = copy.root / trial.cwd
        # The command's folder may not exist in the baseline.
        cwd.mkdir(parents=True, exist_ok=True)
        with (recording / "output").open("wb") as output:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _GUARDED, "sh", *map(copy.translated, command)],
                cwd=cwd,
                env={**_environment(copy, recording, cwd), **(_WITHOUT_PROBES if trial.channel_placeholder else {})},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @classmethod
    def held(cls, copy: ScratchCopy, trial: Trial) -> "Launch":
        """Of the command that follows `trial`. It stops before the project's code, until `run` is called."""
        recording = new_recording(copy)
        (recording / _HOLD).touch()
        return cls(copy, recording, trial, trial.following_command)

    @property
    def is_waiting(self) -> bool:
        return self._process.poll() is None and not _record_watch(self.recording, _is_of_a_test)()

    def run(self, trial: Trial) -> TrialHeader:
        recording = self.recording
        header = TrialHeader(trial_id=trial.id, started_early=(recording / _HOLD).exists())
        if header.started_early:
            (recording / "plan-new").write_bytes(trial.recorder_plan)
            (recording / "plan-new").replace(recording / "plan")
            (recording / _HOLD).unlink()
        has_failure = _record_watch(recording, _is_a_failure) if trial.stops_at_failure else lambda: False
        process, start = self._process, time.monotonic()
        while process.poll() is None and not header.timed_out and not has_failure():
            time.sleep(_POLL_SECONDS)
            header.timed_out = 0 < trial.timeout_seconds < time.monotonic() - start
        if process.returncode is not None:
            header.exit_code = process.returncode if process.returncode >= 0 else 128 - process.returncode
        self._end()
        header.seconds = time.monotonic() - start
        header.rewritten.extend(self._copy.rewritten())
        if header.exit_code in _NOT_RUNNABLE and not any(recording.glob("*.ndjson")):
            cause = (recording / "output").read_text(errors="replace")[-300:]
            program = self._copy.translated(self.command[0])
            raise ProofReplayError(f"cannot run {program} in a copy of the workspace: {cause}", "command-not-run")
        return header

    def close(self) -> None:
        self._end()
        shutil.rmtree(self.recording, ignore_errors=True)

    def _end(self) -> None:
        process = self._process
        assert process.stdin
        if not process.stdin.closed:
            with process:
                kill_group(process.pid)


def new_recording(copy: ScratchCopy) -> Path:
    # The recorder derives the workspace root from this path, so it must be inside the copy's state folder.
    recording = copy.root / STATE_FOLDER / "spool" / f"trial_{os.urandom(6).hex()}"
    recording.mkdir(parents=True)
    return recording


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


def _is_a_failure(record: bytes) -> bool:
    return record.startswith(b'{"type":"result"') and b'"outcome":"failed"' in record


def _is_of_a_test(record: bytes) -> bool:
    return record.startswith((b'{"type":"begin"', b'{"type":"result"'))


def _record_watch(recording: Path, is_wanted: Callable[[bytes], bool]) -> Callable[[], bool]:
    offsets: dict[str, int] = {}

    def has_one() -> bool:
        for entry in os.scandir(recording):
            if entry.name.endswith(".ndjson") and entry.stat().st_size > offsets.get(entry.name, 0):
                with open(entry, "rb") as file:
                    file.seek(offsets.get(entry.name, 0))
                    lines = [line for line in file if line.endswith(b"\n")]
                offsets[entry.name] = offsets.get(entry.name, 0) + sum(map(len, lines))
                if any(map(is_wanted, lines)):
                    return True
        return False

    return has_one
