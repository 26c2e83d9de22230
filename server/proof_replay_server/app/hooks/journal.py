"""Collects the events of one hook call, and stores them together."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.app.runs.run import Run, new_fact
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.app.state.session_store import SessionStore
from proof_replay_server.app.verdicts.advice import Adviser
from proof_replay_server.model.events import EventType, NewEvent
from proof_replay_server.model.session_events import Data
from proof_replay_server.model.trees import Snapshot, Tree, tree_of
from proof_replay_server.sessions.state import CycleState, SessionState
from proof_replay_server.workspace.ignore import IgnoreMatcher
from proof_replay_server.workspace.watched_tree import Look

# How long the hook client waits for the answer to a tool's hook.
_CLIENTS_PATIENCE_NS = 5 * 10**9
_OF_THE_SESSION = (
    EventType.SESSION_STARTED,
    EventType.SESSION_ENDED,
    EventType.SESSION_ATTACHED,
    EventType.SESSION_DETACHED,
    EventType.CYCLE_OPENED,
)


class Journals:
    def __init__(
        self, ledger: Ledger, workspace: WorkspaceFiles, sessions: SessionStore, ingester: Ingester, adviser: Adviser
    ) -> None:
        self.ledger = ledger
        self.workspace = workspace
        self.sessions = sessions
        self.ingester = ingester
        self.adviser = adviser

    @contextmanager
    def open(
        self, session_id: str, *, fired_ns: int = 0, is_late: bool = False, wait: bool = True
    ) -> Iterator["Journal"]:
        """Holds the session's lock. Without `wait`, this raises `Busy` if another thread does."""
        with self.sessions.holding(session_id, wait=wait) as session:
            yield Journal(self, session, fired_ns or time.time_ns(), is_late=is_late)


class Journal:
    def __init__(self, journals: Journals, session: SessionState, fired_ns: int, *, is_late: bool) -> None:
        self.ledger = journals.ledger
        self.workspace = journals.workspace
        self.sessions = journals.sessions
        self.adviser = journals.adviser
        self._ingester = journals.ingester
        self.session = session
        # The hook ran while the daemon was away, so the files as they are say little about it.
        self.is_late = is_late
        self.fired_ns = fired_ns
        # The task, if the agent was given it in another workspace.
        self.prompt_elsewhere = ""
        # Gives the files that the session has edited in other checkouts, and that no stop has settled.
        self.edited_elsewhere: Callable[[], set[str]] = set
        self._pending: list[tuple[EventType, str, Data, tuple[str, ...]]] = []
        self._look: Look | None = None

    @property
    def cycle(self) -> CycleState:
        assert self.session.cycle
        return self.session.cycle

    def run_without_evidence(self) -> Run:
        cycle = self.cycle
        return Run(cycle.run_id, cycle.started, self.baseline_of(cycle), [cycle.opening])

    def baseline_of(self, cycle: CycleState) -> Tree:
        return self.ledger.tree(cycle.started.baseline_blob)

    def tree(self) -> Tree:
        """The files now, looked at once for the whole hook call. It may rest on the watcher."""
        self._look = self._look or self.workspace.tree.look(self._matcher)
        return tree_of(self._look.snapshot)

    @property
    def is_tree_watched(self) -> bool:
        return bool(self._look and self._look.watched_ns)

    def snapshot(self) -> Snapshot:
        """The files as the disk has them. From here on, `tree` gives these too."""
        if self._look is None or self.is_tree_watched:
            self._look = Look(self.workspace.tree.read(self._matcher))
        return self._look.snapshot

    def hash_now(self, path: str) -> str | None:
        state = self.workspace.scanner.scan(self._matcher, path).get(path) if path else None
        return state.hash if state else None

    @property
    def _matcher(self) -> IgnoreMatcher:
        return self.ledger.matcher(self.cycle.started.ignore_rules_blob)

    @property
    def is_behind(self) -> bool:
        """The hook's client has stopped waiting, so the agent may have gone on."""
        return self.is_late or time.time_ns() - self.fired_ns > _CLIENTS_PATIENCE_NS

    def collect_recordings(self, ended_call: str = "") -> None:
        until_ns = self.fired_ns if ended_call and self.is_behind else 0
        watched_run = self.cycle.run_id if ended_call and not self.is_behind else ""
        self._ingester.collect_spool(
            ended_call, of_runs=self.session.run_ids, until_ns=until_ns, watched_run=watched_run
        )

    def finish_audits(self) -> None:
        self._ingester.audits.finish(self.session.run_ids)

    def add(self, event_type: EventType, status: str, data: Data, node_ids: Iterable[str] = ()) -> None:
        self._pending.append((event_type, status, data, tuple(node_ids)))

    def flush(self, *first: NewEvent, key: str = "") -> None:
        """Stores the pending events. `key` gives the last one an id by which it can be found again."""
        events = list(first)
        for index, (event_type, status, data, node_ids) in enumerate(self._pending, 1):
            is_sessions_own = event_type in _OF_THE_SESSION or self.session.cycle is None
            run_id = self.session.id if is_sessions_own else self.cycle.run_id
            fact = new_fact(run_id, event_type, status, data, key if index == len(self._pending) else "")
            events.append(replace(fact, node_ids=node_ids))
        self._pending = []
        if first:
            self._look = None
        if events:
            self.sessions.append(self.session, *events)

    def close(self, hook: str, agent_id: str, key: str) -> None:
        """Marks the last event as the hook call's own, so that a second delivery of the call is ignored."""
        if not self._pending:
            self.add(EventType.HOOK_INVOKED, "observed", Data(agent_id=agent_id, summary=hook))
        event_type, status, data, node_ids = self._pending[-1]
        self._pending[-1] = (event_type, status, replace(data, hook=hook), node_ids)
        self.flush(key=key)
