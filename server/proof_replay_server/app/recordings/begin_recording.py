"""Use case: get ready for a test command."""

import math
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, takewhile

from proof_replay_hook.masking import masked_words
from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.app.recordings.stored import started_event
from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.runs.run import load_run, new_fact, resolve_run_id, seconds_of
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.changes.change_set import versions_of
from proof_replay_server.evidence.plan import encode_plan
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.events import EventType, TestStarted
from proof_replay_server.workspace.spool import SpooledRecording, spooled_recordings


def begin_recording(
    ledger: Ledger,
    workspace: WorkspaceFiles,
    ingester: Ingester,
    *,
    run_id: str,
    recording_id: str,
    argv: Sequence[str],
    cwd: str,
    stage: str,
) -> str:
    """The id of the run that the recording will belong to."""
    recording = SpooledRecording(workspace.state.spool, recording_id)
    if not argv:
        raise BadInput("the command is empty")
    argv = masked_words(argv)
    if earlier := started_event(ledger, recording.id):
        return earlier.run_id
    ingester.collect_spool()
    run = load_run(ledger, resolve_run_id(ledger, run_id, may_be_closed=False))
    comparison = Comparison(ledger, workspace, run)
    recording.write_plan(plan_for(comparison, counts_calls=True))
    owner = ingester.owners.of(run.id, argv, cwd, time.time_ns())
    # A person may run tests while the agent runs something else.
    use = owner.use if owner and "proof-replay" in owner.use.command else None
    started = TestStarted(
        recording_id=recording.id,
        command=shlex.join(argv),
        argv=tuple(argv),
        cwd=cwd,
        stage=stage,
        tree_blob=ledger.blobs.put_value(comparison.delta),
        tool_use_id=use.tool_use_id if use else "",
        agent_id=use.agent_id if use else "",
    )
    ledger.events.append(new_fact(run.id, EventType.TEST_STARTED, "running", started, f"{recording.id}_started"))
    return run.id


def refresh_plans(ledger: Ledger, workspace: WorkspaceFiles) -> None:
    """Gives each runner in watch mode a new plan, since it is about to run the tests again after an edit."""
    for recording in spooled_recordings(workspace.state.spool):
        # The recording may end and be removed meanwhile.
        with suppress(FileNotFoundError, BadInput):
            if recording.finished_passes() and (started := started_event(ledger, recording.id)):
                comparison = Comparison(ledger, workspace, load_run(ledger, started.run_id))
                recording.write_plan(plan_for(comparison, counts_calls=not recording.ambient_start()))


def plan_for(comparison: Comparison, *, counts_calls: bool, seconds: float = math.inf) -> bytes:
    """Counting calls slows the tests down, so it is done only for a command that was handed to `proof-replay test`.

    The changed files that are not worked through within `seconds` are left for the recorder to probe whole.
    """
    deadline, now, sources = time.monotonic() + seconds, comparison.now, comparison.sources

    def is_in_time(_: object) -> bool:
        return time.monotonic() < deadline

    is_source = {path: comparison.classifier.is_source(path) for path in takewhile(is_in_time, comparison.delta)}
    versions = list(versions_of(filter(is_source.get, is_source), comparison.run.baseline, now))
    found = {own[0]: sources.statements(*own) for own in takewhile(is_in_time, versions)}
    unplanned = ({own[0] for own in versions} - found.keys()) | (comparison.delta.keys() - is_source.keys())
    return encode_plan(
        now,
        sources.languages,
        chain.from_iterable(found.values()),
        seconds_of(comparison.run.events[0]) * 1000,
        counts_calls=counts_calls,
        unplanned=(path for path in sorted(unplanned) if path in now),
    )
