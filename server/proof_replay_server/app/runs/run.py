"""A run, as the ledger has it."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

import msgspec

from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.errors import NotFound
from proof_replay_server.model.events import (
    FACT_ID_PREFIX,
    ChallengeCompleted,
    Event,
    EventType,
    NewEvent,
    Origin,
    RunStarted,
    TestCompleted,
    TrialCompleted,
)
from proof_replay_server.model.purpose import Purpose
from proof_replay_server.model.session_events import CycleOpened, TestsCarried, TestsCorrected
from proof_replay_server.model.trees import Snapshot, Tree
from proof_replay_server.sessions.state import session_id_of
from proof_replay_server.workspace.watched_tree import Look

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    id: str
    started: RunStarted
    baseline: Tree
    # Its facts, oldest first. Claims are never among them.
    events: list[Event]

    @property
    def purpose(self) -> Purpose:
        return Purpose.CYCLE if self.started.cycle else self.started.purpose

    def all(self, event_type: EventType, data_type: type[T]) -> list[tuple[Event, T]]:
        return [(event, event.data(data_type)) for event in self.events if event.type == event_type]

    def test_run_blobs(self) -> list[tuple[str, str]]:
        """With the id of the event that recorded each. Those carried from earlier cycles come first."""
        carried = self.started.cycle.carried if self.started.cycle else ()
        carried += tuple(entry for _, own in self.all(EventType.TESTS_CARRIED, TestsCarried) for entry in own.carried)
        completed = self.all(EventType.TEST_COMPLETED, TestCompleted)
        challenges = self.all(EventType.CHALLENGE_COMPLETED, ChallengeCompleted)
        corrections = self.all(EventType.TESTS_CORRECTED, TestsCorrected)
        corrected = {old: new for _, own in corrections for old, new in own.blobs.items()}
        return [
            *((entry.blob, entry.event_id) for entry in carried),
            *(
                (corrected.get(stored.blob, stored.blob), event.id)
                for event, data in completed
                for stored in data.test_runs
            ),
            *((blob, event.id) for event, data in challenges for blob in data.test_run_blobs),
        ]

    def measured_blobs(self) -> list[str]:
        return [
            own.measured_blob for _, own in self.all(EventType.TRIAL_COMPLETED, TrialCompleted) if own.measured_blob
        ]


def resolve_run_id(ledger: Ledger, run_id: str, *, may_be_closed: bool) -> str:
    """With no id given: the newest open run. A call that only reads, and so may get a closed one, gets the latest."""
    found = _named_run(ledger, run_id, may_be_closed=may_be_closed)
    found = found or (_latest_run(ledger) if may_be_closed else ledger.events.newest_run(open_only=True))
    if found is None:
        raise NotFound('there is no open run: begin one with `proof-replay start --prompt "..."`')
    return found


def run_in_progress(ledger: Ledger, run_id: str) -> str:
    """The run that `test` would add to, for `finish` and `challenge`. Empty if there is none."""
    return _named_run(ledger, run_id) or ledger.events.newest_run(open_only=True) or ""


def _named_run(ledger: Ledger, run_id: str, *, may_be_closed: bool = False) -> str | None:
    """`agent:PROVIDER:SESSION` names that session's latest cycle."""
    if run_id.startswith("agent:"):
        provider, _, external_id = run_id.removeprefix("agent:").partition(":")
        session_id = session_id_of(provider, external_id)
        return _open_cycle_of(ledger, session_id) or (_closed_cycle_of(ledger, session_id) if may_be_closed else None)
    if run_id and not (run_id.startswith("run_") and ledger.events.has_run(run_id)):
        raise NotFound(f"there is no run {run_id!r} in this workspace")
    return run_id or None


def _latest_run(ledger: Ledger) -> str | None:
    """An open run counts as abandoned once a newer one has closed, until something happens in it again."""
    events = ledger.events
    still_open, newest = events.newest_run(open_only=True), events.newest_run(open_only=False)
    if not (still_open and newest) or still_open == newest:
        return still_open or newest
    if events.facts(newest, 0, EventType.RUN_COLLECTED):
        return still_open
    # Whoever has finished one task of two goes back to the other.
    openings = (events.facts(own, 0, EventType.RUN_STARTED)[0].data(RunStarted) for own in (still_open, newest))
    if all(not started.cycle and started.purpose is Purpose.TASK for started in openings):
        return still_open
    return max(still_open, newest, key=events.last_seq_of)


def _closed_cycle_of(ledger: Ledger, session_id: str) -> str | None:
    """None if a run that is no session's has been opened since, which the caller may have done."""
    opened = ledger.events.facts(session_id, 0, EventType.CYCLE_OPENED)[-1:]
    later = (event for own in opened for event in ledger.events.facts_since(own.seq, EventType.RUN_STARTED))
    if not opened or any(not event.data(RunStarted).cycle for event in later):
        return None
    run_id = opened[0].data(CycleOpened).run_id
    return None if ledger.events.facts(run_id, 0, EventType.RUN_COLLECTED) else run_id


def _open_cycle_of(ledger: Ledger, session_id: str) -> str | None:
    for opened in ledger.events.facts(session_id, 0, EventType.CYCLE_OPENED)[-1:]:
        run_id = opened.data(CycleOpened).run_id
        if not any(ledger.events.facts(run_id, 0, end) for end in (EventType.CYCLE_CLOSED, EventType.RUN_COLLECTED)):
            return run_id
    return None


def load_run(ledger: Ledger, run_id: str) -> Run:
    return _run_of(ledger, run_id, ledger.events.verified_facts(run_id))


def sketch_run(ledger: Ledger, run_id: str) -> Run:
    """Quick however long the run is, but its chain is not checked, so it proves nothing."""
    return _run_of(ledger, run_id, ledger.events.facts_without_reads(run_id))


def _run_of(ledger: Ledger, run_id: str, events: list[Event]) -> Run:
    if not events or any(event.type == EventType.RUN_COLLECTED for event in events):
        why = "`gc` has dropped its evidence" if events else "it is imported history"
        raise NotFound(f"{run_id} has no verdict, as {why}: `proof-replay replay --run {run_id}` prints its events")
    started = events[0].data(RunStarted)
    return Run(run_id, started, ledger.tree(started.baseline_blob), events)


def snapshot_now(ledger: Ledger, workspace: WorkspaceFiles, run: Run) -> Snapshot:
    """Always from the disk, never from the watcher, and under the ignore rules of the run's start."""
    return workspace.tree.read(ledger.matcher(run.started.ignore_rules_blob))


def look_now(ledger: Ledger, workspace: WorkspaceFiles, run: Run) -> Look:
    """As `snapshot_now`, but from the watcher if that can be relied on."""
    return workspace.tree.look(ledger.matcher(run.started.ignore_rules_blob))


def new_fact(run_id: str, event_type: EventType, status: str, data: object, key: str = "") -> NewEvent:
    """A `key` gives the event an id by which it can be found again."""
    return NewEvent(
        id=FACT_ID_PREFIX + (key or secrets.token_hex(9)),
        run_id=run_id,
        origin=Origin.FACT,
        type=event_type,
        status=status,
        data_json=msgspec.json.encode(data).decode(),
    )


def seconds_of(event: Event) -> float:
    return datetime.fromisoformat(event.timestamp).timestamp()
