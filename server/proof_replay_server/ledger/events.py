"""Appending and reading events."""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace
from sqlite_utils import Database

from proof_replay_hook.masking import masked_json
from proof_replay_server.ledger import chain
from proof_replay_server.ledger.database import LedgerDatabase
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.events import EVENT_SCHEMA_VERSION, Event, EventType, NewEvent, Origin

_COLUMNS = "seq, id, schema_version, timestamp, run_id, origin, type, status, node_ids, data, hash"
_OPENINGS = "events INDEXED BY run_openings WHERE origin = 'fact' AND type = 'task.started'"
# How far back an open run is looked for, so that the time for it does not grow with the ledger.
_RECENT_RUNS = 200
_RECENT = f"SELECT seq, run_id FROM {_OPENINGS} ORDER BY seq DESC LIMIT {_RECENT_RUNS}"
# The seq of the newest fact of one type in `run`, or 0.
_LATEST = "coalesce((SELECT max(seq) FROM events WHERE origin = 'fact' AND type = ? AND run_id = run.run_id), 0)"
_PAGE = 500
_SAID_FIELDS = ("run_id", "origin", "type", "status", "node_ids", "data_json")


def timestamp_now() -> str:
    return timestamp_of(datetime.now(UTC))


def timestamp_of(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class EventLog:
    def __init__(self, database: LedgerDatabase, on_append: Callable[[], None] = lambda: None) -> None:
        self._database = database
        self._on_append = on_append
        # The rows that were verified last, and the facts among them.
        self._verified: tuple[list[Sequence[Any]], list[Event]] = ([], [])
        # The run whose facts were last given without its reads, how far it had got, and those facts.
        self._sketched: tuple[str, int, list[Event]] = ("", 0, [])

    def append(self, *events: NewEvent) -> list[Event]:
        """Store all of the events or none. They are on disk when this returns, with their secrets masked."""
        safe = [replace(e, data_json=masked_json(e.data_json, keeps_places=e.origin is Origin.FACT)) for e in events]
        with self._database.writing() as db:
            stored = [_stored_already(db, event) or _insert(db, event) for event in safe]
        self._on_append()
        return stored

    def last_seq(self) -> int:
        with self._database.transaction() as db:
            return _last_seq(db)

    def last_seq_of(self, run_id: str) -> int:
        with self._database.transaction() as db:
            return int(db.execute("SELECT coalesce(max(seq), 0) FROM events WHERE run_id = ?", [run_id]).fetchone()[0])

    def get(self, event_id: str) -> Event | None:
        with self._database.transaction() as db:
            return _get(db, event_id)

    def page(self, run_id: str, after_seq: int, limit: int) -> list[Event]:
        """With no `run_id`, of the whole ledger."""
        run = "run_id = ?" if run_id else "'' = ?"
        rows = self._select(f"{run} AND seq > ? ORDER BY seq LIMIT ?", [run_id, after_seq, limit])
        return [_event(row) for row in rows]

    def all_facts(self) -> Iterator[Event]:
        """A page at a time, so that writers go on meanwhile."""
        seq = 0
        while events := self.page("", seq, _PAGE):
            yield from (event for event in events if event.origin is Origin.FACT)
            seq = events[-1].seq

    def verified_facts(self, run_id: str) -> list[Event]:
        """The events of a run that the daemon observed. Raises if the run's chain is broken."""
        with self._database.transaction() as db:
            rows = self._select("run_id = ? ORDER BY seq", [run_id])
            head = _head(db, run_id)
        # Every row is read again, so that an edit shows. Comparing one is quicker than hashing it.
        known, facts = self._verified
        sound, facts = (len(known), facts) if rows[: len(known)] == known else (0, [])
        chain.verify(run_id, rows, head, sound)
        facts = facts + [event for event in map(_event, rows[sound:]) if event.origin is Origin.FACT]
        self._verified = rows, facts
        return list(facts)

    def facts_without_reads(self, run_id: str) -> list[Event]:
        """Those that a verdict may rest on, unchecked. In a long session, most others only say what the agent read."""
        calls = (EventType.TOOL_PREPARED, EventType.TOOL_COMPLETED)
        unused = (EventType.NODE_INSPECTED, EventType.HOOK_INVOKED, EventType.USAGE_SAMPLED)
        is_read = """type IN (?, ?) AND (instr(data, '"action":"read"') OR instr(data, '"action":"search"'))"""
        is_wanted = f"+origin = 'fact' AND type NOT IN (?, ?, ?) AND NOT ({is_read})"
        known_run, seq, facts = self._sketched
        seq, facts = (seq, facts) if known_run == run_id else (0, [])
        with self._database.transaction() as db:
            rows = self._select(f"run_id = ? AND seq > ? AND {is_wanted} ORDER BY seq", [run_id, seq, *unused, *calls])
            facts = [*facts, *map(_event, rows)]
            self._sketched = run_id, _last_seq(db), facts
        return list(facts)

    def has_run(self, run_id: str) -> bool:
        with self._database.transaction() as db:
            return bool(_head(db, run_id))

    def facts(self, run_id: str, after_seq: int = 0, event_type: str = "") -> list[Event]:
        """Unlike `verified_facts`, this does not check the chain."""
        kind = "AND type = ?" if event_type else "AND '' = ?"
        condition = f"run_id = ? AND seq > ? AND origin = 'fact' {kind} ORDER BY seq"
        return [_event(row) for row in self._select(condition, [run_id, after_seq, event_type])]

    def newest_facts(self, event_type: str, after_seq: int, limit: int) -> list[Event]:
        """Of all runs, oldest first."""
        newest = "SELECT seq FROM events INDEXED BY facts_by_type WHERE origin = 'fact' AND type = ? AND seq > ?"
        rows = self._select(f"seq IN ({newest} ORDER BY seq DESC LIMIT ?) ORDER BY seq", [event_type, after_seq, limit])
        return [_event(row) for row in rows]

    def facts_since(self, seq: int, event_type: str) -> list[Event]:
        """Of all runs, oldest first. It reads only the end of the ledger, so `seq` should be recent."""
        # The plus signs keep SQLite from choosing the index by type, which would visit every such event.
        rows = self._select("seq > ? AND +origin = 'fact' AND +type = ? ORDER BY seq", [seq, event_type])
        return [_event(row) for row in rows]

    def last_facts_of_open_cycles(self, event_type: str) -> list[Event]:
        """For each recent run that no stop or prompt has closed, its newest fact of this type."""
        newest = f"SELECT {_LATEST} FROM ({_RECENT}) AS run WHERE NOT {_LATEST}"
        return [_event(row) for row in self._select(f"seq IN ({newest})", [event_type, EventType.CYCLE_CLOSED])]

    def openings(self, after_seq: int, limit: int) -> list[tuple[int, str]]:
        """The first seq and the id of each session, and of each run that is in none. Oldest first."""
        query = """
            SELECT min(seq) AS first, run_id FROM events INDEXED BY facts_by_type
            WHERE origin = 'fact' AND (type = ? OR (type = ? AND json_extract(data, '$.cycle') IS NULL))
            GROUP BY run_id HAVING first > ? ORDER BY first LIMIT ?"""
        with self._database.transaction() as db:
            return db.execute(query, [EventType.SESSION_STARTED, EventType.RUN_STARTED, after_seq, limit]).fetchall()

    def run_openings(self, before_seq: int, limit: int) -> list[Event]:
        """The first event of each run, newest first."""
        newest = f"SELECT seq FROM {_OPENINGS} AND seq < ? ORDER BY seq DESC LIMIT ?"
        return [_event(row) for row in self._select(f"seq IN ({newest}) ORDER BY seq DESC", [before_seq, limit])]

    def imported_openings(self) -> list[Event]:
        """The first event of each run that was imported, oldest first. Any other run begins with a fact."""
        first = "SELECT (SELECT min(seq) FROM events WHERE run_id = head.run_id) FROM chain_heads AS head"
        rows = self._select(f"seq IN ({first} WHERE run_id GLOB 'run_*') AND origin = 'claim' ORDER BY seq", [])
        return [_event(row) for row in rows]

    def tally(self, event_type: str, field: str) -> list[tuple[Event, int]]:
        """For each run and each value of a field, the newest fact of this type and how many there are. Oldest first."""
        groups = """
            SELECT max(seq) AS newest, count(*) AS count FROM events INDEXED BY facts_by_type
            WHERE origin = 'fact' AND type = ? GROUP BY run_id, json_extract(data, ?)"""
        query = f"SELECT {_COLUMNS}, count FROM ({groups}) JOIN events ON seq = newest ORDER BY seq"
        with self._database.transaction() as db:
            return [(_event(row[:-1]), row[-1]) for row in db.execute(query, [event_type, f"$.{field}"]).fetchall()]

    def newest_run(self, *, open_only: bool) -> str | None:
        """A run is open unless its latest `finish` passed, it is a prompt cycle that has closed, or `gc` took it."""
        query = f"""
            SELECT run_id FROM ({_RECENT}) AS run
            WHERE NOT ? OR ({_LATEST} <= {_LATEST} AND NOT {_LATEST} AND NOT {_LATEST}) ORDER BY seq DESC LIMIT 1"""
        closings = [EventType.RUN_COMPLETED, EventType.RUN_BLOCKED, EventType.CYCLE_CLOSED, EventType.RUN_COLLECTED]
        with self._database.transaction() as db:
            row = db.execute(query, [open_only, *closings]).fetchone()
        return str(row[0]) if row else None

    def _select(self, condition: str, values: Sequence[object]) -> list[Sequence[Any]]:
        with self._database.transaction() as db:
            return db.execute(f"SELECT {_COLUMNS} FROM events WHERE {condition}", values).fetchall()


def _get(db: Database, event_id: str) -> Event | None:
    row = db.execute(f"SELECT {_COLUMNS} FROM events WHERE id = ?", [event_id]).fetchone()
    return _event(row) if row else None


def _stored_already(db: Database, event: NewEvent) -> Event | None:
    stored = _get(db, event.id)
    if stored and any(getattr(stored, field) != getattr(event, field) for field in _SAID_FIELDS):
        raise BadInput(f"the event id {event.id} already belongs to a different event")
    return stored


def _insert(db: Database, event: NewEvent) -> Event:
    columns = [
        _last_seq(db) + 1,
        event.id,
        EVENT_SCHEMA_VERSION,
        event.timestamp or timestamp_now(),
        event.run_id,
        event.origin,
        event.type,
        event.status,
        json.dumps(event.node_ids),
        event.data_json,
    ]
    row = [*columns, chain.link(_head(db, event.run_id), columns)]
    db.execute(f"INSERT INTO events ({_COLUMNS}) VALUES ({', '.join('?' * len(row))})", row)
    db.execute("INSERT OR REPLACE INTO chain_heads VALUES (?, ?)", [event.run_id, row[-1]])
    return _event(row)


def _last_seq(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0])


def _head(db: Database, run_id: str) -> str:
    row = db.execute("SELECT hash FROM chain_heads WHERE run_id = ?", [run_id]).fetchone()
    return str(row[0]) if row else ""


def _event(row: Sequence[Any]) -> Event:
    seq, event_id, version, timestamp, run_id, origin, event_type, status, node_ids, data, _ = row
    return Event(
        seq=seq,
        id=event_id,
        schema_version=version,
        timestamp=timestamp,
        run_id=run_id,
        origin=Origin(origin),
        type=event_type,
        status=status,
        node_ids=tuple(json.loads(node_ids)),
        data_json=data,
    )
