"""Which messages of the agents' transcripts have had their tokens counted."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from msgspec.structs import astuple

from proof_replay_server.ledger.database import LedgerDatabase
from proof_replay_server.model.session_events import TokenUsage


class UsageBook:
    def __init__(self, database: LedgerDatabase) -> None:
        self._database = database

    def offset(self, transcript: str) -> int | None:
        """None if it has never been read."""
        with self._database.transaction() as db:
            row = db.execute("SELECT offset FROM transcripts WHERE path = ?", [transcript]).fetchone()
        return int(row[0]) if row else None

    @contextmanager
    def counting(self, transcript: str, offset: int, messages: Mapping[str, TokenUsage]) -> Iterator[TokenUsage]:
        """Gives what the messages add. Events appended meanwhile are stored with the counts, or neither is."""
        increase = TokenUsage()
        with self._database.writing() as db:
            for message_id, usage in messages.items():
                row = db.execute("SELECT * FROM counted_messages WHERE id = ?", [message_id]).fetchone()
                old = row[1:] if row else (0, 0, 0, 0)
                new = list(map(max, old, astuple(usage)))
                increase += TokenUsage(*(count - counted for count, counted in zip(new, old, strict=True)))
                db.execute("INSERT OR REPLACE INTO counted_messages VALUES (?, ?, ?, ?, ?)", [message_id, *new])
            db.execute("INSERT OR REPLACE INTO transcripts VALUES (?, ?)", [transcript, offset])
            yield increase
