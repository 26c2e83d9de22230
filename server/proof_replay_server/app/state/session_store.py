"""The state of each session, read from the ledger and then kept current. Dropping a state loses nothing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from proof_replay_server.app.state.locks import Busy, NamedLocks
from proof_replay_server.ledger.events import EventLog
from proof_replay_server.model.events import Event, EventType, NewEvent
from proof_replay_server.model.session_events import CycleOpened
from proof_replay_server.sessions.state import Call, SessionState

_MOST_KEPT = 64


class SessionStore:
    def __init__(self, events: EventLog) -> None:
        self._events = events
        self._locks = NamedLocks()
        # The most recently used come last.
        self._kept: dict[str, SessionState] = {}
        self._kept_lock = threading.Lock()

    @contextmanager
    def holding(self, session_id: str, *, wait: bool = True) -> Iterator[SessionState]:
        """Only one thread at a time uses a session's state. Without `wait`, this raises `Busy` if another does."""
        with self._locks.holding(session_id, wait=wait):
            state = self._kept.get(session_id) or self._read(session_id)
            with self._kept_lock:
                self._kept.pop(session_id, None)
                self._kept[session_id] = state
                if len(self._kept) > _MOST_KEPT:
                    del self._kept[next(iter(self._kept))]
            yield state

    def open_calls(self, session_id: str) -> tuple[list[Call], list[Call]]:
        """The running ones, and those that may still end. Other threads ask, so it never waits for the session."""
        try:
            with self.holding(session_id, wait=False) as state:
                return list(state.running.values()), list(state.unfinished.values())
        except Busy:
            state = self._kept.get(session_id) or self._read(session_id)
            return list(state.running.copy().values()), list(state.unfinished.copy().values())

    def append(self, state: SessionState, *events: NewEvent) -> None:
        for event in self._events.append(*events):
            state.apply(event)

    @contextmanager
    def until_committed(self, session_id: str) -> Iterator[None]:
        """Put this around a transaction that holds an `append`. If that is rolled back, the state is read anew."""
        try:
            yield
        except BaseException:
            self.forget(session_id)
            raise

    def forget(self, session_id: str) -> None:
        """Call this after storing a session's events without `append`, while holding its lock."""
        with self._kept_lock:
            self._kept.pop(session_id, None)

    def events_of(self, session_id: str) -> list[Event]:
        """The facts of a session and of its cycles, oldest first."""
        own = self._events.facts(session_id)
        runs = (event.data(CycleOpened).run_id for event in own if event.type == EventType.CYCLE_OPENED)
        return sorted([*own, *(event for run in runs for event in self._events.facts(run))], key=lambda e: e.seq)

    def _read(self, session_id: str) -> SessionState:
        state = SessionState(session_id)
        for event in self.events_of(session_id):
            state.apply(event)
        return state
