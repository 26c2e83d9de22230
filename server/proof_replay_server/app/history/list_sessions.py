"""Use cases: one session, or a page of them. A run that `start` opened is a session of its own."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from proof_replay_server.agents.adapters import ADAPTERS
from proof_replay_server.app.hooks.token_sampler import TokenSampler
from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.app.state.session_store import SessionStore
from proof_replay_server.model.errors import LedgerDamaged, NotFound
from proof_replay_server.model.events import Event, RunStarted
from proof_replay_server.model.evidence import Outcome
from proof_replay_server.model.session_events import Delivery
from proof_replay_server.model.sessions import Session
from proof_replay_server.sessions.imported import imported_session, imported_session_id
from proof_replay_server.sessions.projection import project
from proof_replay_server.sessions.state import session_id_of

_PAGE = 10


class SessionReader:
    def __init__(
        self, root: Path, ledger: Ledger, sessions: SessionStore, ingester: Ingester, sampler: TokenSampler
    ) -> None:
        self._root = str(root)
        self._ledger = ledger
        self._sessions = sessions
        self._ingester = ingester
        self._sampler = sampler
        # A live session is projected again and again, and a test run's blob is large.
        self._failed_tests = lru_cache(maxsize=4096)(self._read_failed_tests)

    def page(self, after_seq: int) -> tuple[list[Session], int]:
        """With the `after_seq` of the next page."""
        imported = self._imported_runs()
        own = [
            (seq, found.replace("run_", "session_", 1)) for seq, found in self._ledger.events.openings(after_seq, _PAGE)
        ]
        others = [(runs[0].seq, session_id) for session_id, runs in imported.items() if runs[0].seq > after_seq]
        openings = sorted(own + others)[:_PAGE]
        sessions = [
            self._imported(found, imported[found]) if found in imported else self.get(found) for _, found in openings
        ]
        return sessions, openings[-1][0] if openings else after_seq

    def get(self, given_id: str, brief_for: str = "") -> Session:
        """By its own id, or by the one that its agent gave it. With `brief_for`, it has only that run's cycle."""
        self._ingester.collect_spool()
        for session_id in (given_id, *(session_id_of(provider, given_id) for provider in ADAPTERS)):
            if session_id.startswith("session_") and (events := self._events_of(session_id)):
                return project(session_id, self._root, events, self._delivery, self._failed_tests, brief_for)
        if openings := self._imported_runs().get(given_id):
            session = self._imported(given_id, openings)
            return replace(session, cycles=[cycle for cycle in session.cycles if brief_for in ("", cycle.run_id)])
        raise NotFound(f"there is no session {given_id!r} in this workspace")

    def _events_of(self, session_id: str) -> list[Event]:
        if self._ledger.events.has_run(session_id):
            self._sampler.sample(session_id)
            return self._sessions.events_of(session_id)
        events = self._ledger.events.facts(session_id.replace("session_", "run_", 1))
        return events if events and events[0].data(RunStarted).cycle is None else []

    def _delivery(self, blob: str) -> Delivery:
        return self._ledger.blobs.get_value(blob, Delivery)

    def _read_failed_tests(self, blob: str) -> list[str]:
        # `gc` drops the results, and leaves their counts.
        with suppress(LedgerDamaged):
            failed = (own.test for own in self._ledger.test_run(blob).results if own.outcome is Outcome.FAILED)
            return [" > ".join(test.name) or test.file for test in failed if not test.is_command]
        return []

    def _imported_runs(self) -> dict[str, list[Event]]:
        """The first event of each, by session."""
        sessions: dict[str, list[Event]] = {}
        for opening in self._ledger.events.imported_openings():
            sessions.setdefault(imported_session_id(opening), []).append(opening)
        return sessions

    def _imported(self, session_id: str, openings: list[Event]) -> Session:
        return imported_session(session_id, self._root, [self._ledger.events.page(e.run_id, 0, -1) for e in openings])
