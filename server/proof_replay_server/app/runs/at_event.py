"""A run as it stood at one of its events."""

from dataclasses import replace

from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.runs.run import Run, seconds_of
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.events import Event, EventType, TestCompleted
from proof_replay_server.model.hook_events import Action
from proof_replay_server.model.session_events import FilesChanged
from proof_replay_server.model.trees import (
    UNKNOWN_CONTENT,
    Delta,
    FileKind,
    Snapshot,
    apply_delta,
    delta_between,
    tree_of,
)

_FINDINGS = (EventType.TEST_COMPLETED, EventType.CHALLENGE_COMPLETED)


def comparison_at(ledger: Ledger, workspace: WorkspaceFiles, run: Run, seq: int) -> Comparison:
    """The files are those that were last seen by then. An edit that no event saw shows from the next that did."""
    past = _until(run, seq)
    delta: Delta = {}
    for event in past.events:
        delta = _seen_by(ledger, event, delta)
    return Comparison(ledger, workspace, past, apply_delta(run.baseline, delta))


def closing_of(run: Run) -> Event | None:
    """None if the run is open. A `finish` that is blocked opens a run again, unless it is an agent's cycle."""
    ends = (EventType.CYCLE_CLOSED,) if run.started.cycle else (EventType.RUN_COMPLETED, EventType.RUN_BLOCKED)
    last = next((event for event in reversed(run.events) if event.type in ends), None)
    return last if last and last.type != EventType.RUN_BLOCKED else None


def comparison_as_closed(
    ledger: Ledger, workspace: WorkspaceFiles, run: Run, closing: Event, now: Snapshot
) -> Comparison:
    """On the files that it closed with. What was learnt about those later counts too, such as by a challenge."""
    closed = comparison_at(ledger, workspace, run, closing.seq)
    if run.started.cycle:
        # A stop notes no tree, so an edit that no event saw is dated by its file. A moved file is old too, though.
        edited = (path for path in delta_between(closed.now, tree_of(now)) if path in now and path in closed.now)
        earlier: Delta = {path: now[path].hash for path in edited if now[path].changed_ns < seconds_of(closing) * 1e9}
        closed = Comparison(ledger, workspace, closed.run, apply_delta(closed.now, earlier)) if earlier else closed
    delta, last_seq = closed.delta, closing.seq
    for event in (event for event in run.events if event.seq > closing.seq):
        delta = _seen_by(ledger, event, delta)
        if event.type in _FINDINGS and _differ_only_in_docs(closed, delta):
            last_seq = event.seq
    return closed if last_seq == closing.seq else Comparison(ledger, workspace, _until(run, last_seq), closed.now)


def _differ_only_in_docs(comparison: Comparison, delta: Delta) -> bool:
    differing = comparison.delta.items() ^ delta.items()
    return all(comparison.classifier.kind(path) is FileKind.DOCS for path, _ in differing)


def _until(run: Run, seq: int) -> Run:
    return replace(run, events=[event for event in run.events if event.seq <= seq] or run.events[:1])


def _seen_by(ledger: Ledger, event: Event, delta: Delta) -> Delta:
    if event.type == EventType.FILE_CHANGED:
        return delta | {edit.path: edit.after for edit in event.data(FilesChanged).edits}
    if event.type == EventType.TEST_COMPLETED:
        for stored in event.data(TestCompleted).test_runs[-1:]:
            run = ledger.test_run(stored.blob)
            seen = {**run.tree, **run.created, **run.rewritten}
            return {path: delta.get(path) if digest == UNKNOWN_CONTENT else digest for path, digest in seen.items()}
    data = event.data(dict[str, object])
    # An edit's call notes only its own files, and a call that has ended still has the tree of its start.
    is_whole = event.type == EventType.TOOL_PREPARED and data.get("action") != Action.EDIT
    blob = data.get("treeBlob") if is_whole or "action" not in data else None
    return ledger.delta(blob) if blob and isinstance(blob, str) else delta
