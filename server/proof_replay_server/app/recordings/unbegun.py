"""Begins, after the fact, the recording of a command that `proof-replay test` ran while the daemon was away."""

import shlex
from datetime import UTC, datetime

from msgspec.structs import replace

from proof_replay_hook.masking import masked_words
from proof_replay_server.app.runs.run import load_run, new_fact, resolve_run_id
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.evidence import records
from proof_replay_server.evidence.recording import read_recording
from proof_replay_server.ledger.events import timestamp_of
from proof_replay_server.model.events import EventType, NewEvent, TestStarted
from proof_replay_server.model.trees import UNKNOWN_CONTENT
from proof_replay_server.workspace.spool import SpooledRecording, UnbegunStart


def late_start(ledger: Ledger, workspace: WorkspaceFiles, spooled: SpooledRecording, start: UnbegunStart) -> NewEvent:
    """Nobody saw the files as the command began, so the baseline stands in, and their times tell the rest."""
    run = load_run(ledger, resolve_run_id(ledger, start.run_id, may_be_closed=False))
    matcher = ledger.matcher(run.started.ignore_rules_blob)
    processes = read_recording(spooled.chunks(), spooled.size()).processes
    loaded = {source.file for own in processes for script in own.all(records.ScriptLoaded) for source in script.sources}
    # A file that has been removed since leaves no time behind, and the run must not pass for one without it.
    gone = (path for path in loaded if not (workspace.root / path).exists() and not matcher.ignores_file(path))
    tree_blob = ledger.blobs.put_value(dict.fromkeys(gone, UNKNOWN_CONTENT))
    argv = masked_words(start.argv)
    started = TestStarted(spooled.id, shlex.join(argv), argv, start.cwd, start.stage, tree_blob)
    event = new_fact(run.id, EventType.TEST_STARTED, "running", started, f"{spooled.id}_started")
    return replace(event, timestamp=timestamp_of(datetime.fromtimestamp(start.started_ns / 1e9, UTC)))
