"""Runs a test command under the recorder, and sends the recording to the daemon."""

import fcntl
import json
import os
import shutil
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from proof_replay.child import Child
from proof_replay.chunks import chunks_of
from proof_replay.connection import call
from proof_replay.conversion import from_message
from proof_replay.errors import ProofReplayError
from proof_replay.launcher import ensure_daemon, running_socket
from proof_replay.recorder_environment import recorder_environment
from proof_replay.roots import STATE_FOLDER
from proof_replay.types import RecordedCommand, TestRunSummary
from proof_replay_hook.platforms import node_clock_ns
from proof_replay_stubs import evidence_pb2 as pb
from proof_replay_stubs.evidence_pb2_grpc import EvidenceStub

# The first recording in a large workspace waits for all its files to be read.
_BEGIN_SECONDS = 60
_SECOND_LOOK_SECONDS = 0.5


def run_tests(
    root: Path, command: Sequence[str], cwd: Path, *, run_id: str = "", stage: str = "", stdout: int | None = None
) -> RecordedCommand:
    """`stdout` is a file descriptor for the command's output."""
    child = Child()
    relative = "" if cwd == root else os.path.relpath(cwd, root)
    begin = pb.BeginRecordingRequest(run_id=run_id, command=command, cwd=relative, stage=stage)
    with ExitStack() as folders:
        try:
            ensure_daemon(root)
            folder = folders.enter_context(_claimed_folder(root))
            run_id = _begin(root, folder, begin)
        except ProofReplayError as error:
            # Without a ledger no run is open, so there is nothing to record for.
            if error.slug != "daemon-unavailable" or not (root / STATE_FOLDER / "ledger.db").exists():
                raise
            # A new folder, since the daemon may yet answer the first request, with the files of a later moment.
            folder = folders.enter_context(_claimed_folder(root))
            _begin_alone(folder, begin)
        environment = recorder_environment(folder) | {"PWD": str(cwd)}
        # With the PATH, the daemon can see that a command failed only because a program was not installed yet.
        with suppress(OSError):
            (folder / "search-path").write_bytes(os.fsencode(os.environ.get("PATH", os.defpath)))
        with child.forwarding_signals():
            try:
                code = child.run(command, cwd, environment, stdout)
            except OSError as error:
                cause = f"cannot run {command[0]}: {error.strerror}"
                _deliver(root, folder, RecordedCommand(run_id, 1), cause)
                raise ProofReplayError(cause, "command-not-run") from error
        ended_by = signal.Signals(-code) if code < 0 else child.received
        return _deliver(root, folder, RecordedCommand(run_id, code), f"{ended_by.name} stopped it" if ended_by else "")


def _begin(root: Path, folder: Path, request: pb.BeginRecordingRequest) -> str:
    request.recording_id = folder.name
    try:
        return call(root, lambda channel: EvidenceStub(channel).BeginRecording(request, timeout=_BEGIN_SECONDS)).run_id
    except ProofReplayError:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _begin_alone(folder: Path, request: pb.BeginRecordingRequest) -> None:
    """Leaves the request for the daemon to pick up. The plan knows no script, so each is probed whole."""
    # Imported here so that the usual command starts faster.
    from proof_replay_hook.masking import masked_words

    now_ns = time.time_ns()
    plan = {"since": now_ns // 10**6, "clockOffset": (now_ns - node_clock_ns()) // 1000}
    (folder / "plan").write_text(json.dumps({**plan, "countsCalls": False, "changed": {}, "unchanged": {}}))
    note = {"runId": request.run_id, "cwd": request.cwd, "stage": request.stage, "startedNs": now_ns}
    (folder / "unbegun").write_text(json.dumps({**note, "argv": masked_words(request.command)}))


@contextmanager
def _claimed_folder(root: Path) -> Iterator[Path]:
    """A new folder for the recording. It is locked, so that the daemon does not collect it as abandoned."""
    folder = root / STATE_FOLDER / "spool" / f"rec_{time.time_ns():x}_{os.urandom(3).hex()}"
    folder.mkdir(parents=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield folder
    finally:
        os.close(descriptor)


def _deliver(root: Path, folder: Path, recorded: RecordedCommand, interruption: str) -> RecordedCommand:
    exit_code = None if interruption else recorded.exit_code
    header = pb.RecordingHeader(recording_id=folder.name, exit_code=exit_code, interruption=interruption)
    with suppress(OSError):
        (folder / "ending").write_text(json.dumps({"exitCode": exit_code, "interruption": interruption}))
    try:
        if (folder / "unbegun").exists():
            # A daemon that was frozen a moment ago is not waited for a second time.
            running_socket(root, _SECOND_LOOK_SECONDS)
        reply = call(root, lambda channel: EvidenceStub(channel).SubmitRecording(_parts(folder, header)))
        recorded.test_runs = [from_message(TestRunSummary, summary) for summary in reply.test_runs]
    except ProofReplayError as error:
        recorded.delivery_problem = str(error)
    return recorded


def _parts(folder: Path, header: pb.RecordingHeader) -> Iterator[pb.SubmitRecordingRequest]:
    # The daemon may delete the folder while this is reading it, when it refuses an oversized recording early.
    with suppress(FileNotFoundError):
        paths = sorted(folder.glob("*.ndjson"))
        header.total_bytes = sum(path.stat().st_size for path in paths)
        yield pb.SubmitRecordingRequest(header=header)
        yield from (pb.SubmitRecordingRequest(chunk=chunk) for chunk in chunks_of(paths))
