"""Use case: drop the blobs that only old runs need. No event is touched, so every chain still verifies."""

import threading
import time
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.app.runs.run import new_fact, seconds_of
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.app.state.session_store import SessionStore
from proof_replay_server.ledger.blobs import hashes_in
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.events import EventType, RunStarted
from proof_replay_server.model.session_events import CycleClosed, Data
from proof_replay_server.workspace.shell_plans import ShellPlan

# However small the age that is asked for, an unfinished run gets this long.
_UNFINISHED_SECONDS = 7 * 24 * 3600
_CLOSINGS = (EventType.CYCLE_CLOSED, EventType.RUN_COMPLETED)


class Collected(NamedTuple):
    runs: int
    blobs: int
    freed_bytes: int


@dataclass
class _RunGroup:
    """A session, whose cycles build on each other and go together, or a run that is in none."""

    run_ids: list[str] = field(default_factory=list)
    last_seconds: float = 0
    is_open: bool = False
    is_finished: bool = False


class GarbageCollector:
    def __init__(self, ledger: Ledger, workspace: WorkspaceFiles, sessions: SessionStore, ingester: Ingester) -> None:
        self._ledger = ledger
        self._workspace = workspace
        self._sessions = sessions
        self._ingester = ingester
        self._lock = threading.Lock()

    def collect(self, older_than_seconds: float) -> Collected:
        if not older_than_seconds >= 0:
            raise BadInput("the age must be 0 or more")
        if self._ingester.is_recording():
            raise BadInput("a test run is being recorded: try again when it has ended")
        return self._collect(older_than_seconds, spares_open=False, must_sweep=True)

    def collect_closed(self, older_than_seconds: float, *, must_sweep: bool) -> Collected:
        """Never an open run. Without `must_sweep`, blobs are looked through only if a run was collected."""
        return self._collect(older_than_seconds, spares_open=True, must_sweep=must_sweep)

    def _collect(self, older_than_seconds: float, *, spares_open: bool, must_sweep: bool) -> Collected:
        ledger = self._ledger
        with self._lock:
            now, seen_seq, runs = time.time(), ledger.events.last_seq(), 0
            for group_id, group in _uncollected_groups(ledger).items():
                age = older_than_seconds if group.is_finished else max(older_than_seconds, _UNFINISHED_SECONDS)
                if group.run_ids and group.last_seconds < now - age and not (spares_open and group.is_open):
                    runs += self._mark_collected(group_id, group.run_ids, seen_seq)
            if not (runs or must_sweep):
                return Collected(0, 0, 0)
            kept = self._workspace.scanner.known_hashes() | _needed_blobs(ledger)
            return Collected(runs, *ledger.blobs.drop_all_but(kept, put_since=now - older_than_seconds))

    def _mark_collected(self, group_id: str, run_ids: list[str], seen_seq: int) -> int:
        events, note = self._ledger.events, Data(summary="its files, output and test results were dropped")
        with self._sessions.holding(group_id) if group_id not in run_ids else nullcontext() as session:
            # It may have become active again since its age was judged.
            if any(events.page(chain, seen_seq, 1) for chain in (group_id, run_ids[-1])):
                return 0
            events.append(*(new_fact(run_id, EventType.RUN_COLLECTED, "observed", note) for run_id in run_ids))
            self._sessions.forget(group_id)
            if session and session.started:
                ShellPlan(self._workspace.state.shell_plans, session.started.external_session_id).withdraw()
        return len(run_ids)


def _uncollected_groups(ledger: Ledger) -> dict[str, _RunGroup]:
    groups: defaultdict[str, _RunGroup] = defaultdict(_RunGroup)
    sessions: dict[str, str] = {}
    for event in ledger.events.all_facts():
        if event.type == EventType.RUN_STARTED and (cycle := event.data(RunStarted).cycle):
            sessions[event.run_id] = cycle.session_id
        group = groups[sessions.get(event.run_id, event.run_id)]
        if event.type == EventType.RUN_COLLECTED:
            group.run_ids.remove(event.run_id)
            continue
        group.last_seconds = seconds_of(event)
        if event.type == EventType.RUN_STARTED:
            group.run_ids.append(event.run_id)
        if event.type in (EventType.RUN_STARTED, EventType.RUN_BLOCKED, *_CLOSINGS):
            group.is_open = event.type not in _CLOSINGS
            group.is_finished = not group.is_open and event.data(CycleClosed).is_settled
    return groups


def _needed_blobs(ledger: Ledger) -> set[str]:
    collected = {event.run_id for event in ledger.events.newest_facts(EventType.RUN_COLLECTED, 0, -1)}
    named: set[str] = set()
    baselines: set[str] = set()
    for event in ledger.events.all_facts():
        if event.run_id not in collected:
            named |= hashes_in(event.data_json.encode())
            if event.type == EventType.RUN_STARTED:
                baselines.add(event.data(RunStarted).baseline_blob)
        elif event.type in _CLOSINGS:
            # The delivery is kept, because a session's summary is made from it.
            named.add(event.data(CycleClosed).delivery_blob)
    return baselines | ledger.trees.files_of(baselines) | ledger.blobs.reachable_from(named - baselines)
