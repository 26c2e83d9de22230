"""The ledger's format. A released migration is never edited: add another."""

from sqlite_utils import Database
from sqlite_utils.migrations import Migrations

from proof_replay_server.model.errors import LedgerTooNew

migrations = Migrations("ledger")

_APPEND_ONLY_TABLES = ("events", "blobs")


@migrations(name="0001_events_and_blobs")
def _events_and_blobs(db: Database) -> None:
    db.execute("""
        CREATE TABLE events (
            seq INTEGER PRIMARY KEY,         -- order in the whole ledger
            id TEXT NOT NULL UNIQUE,         -- an event sent twice is stored once
            schema_version INTEGER NOT NULL,
            timestamp TEXT NOT NULL,         -- RFC 3339, UTC; shown, never judged
            run_id TEXT NOT NULL,
            origin TEXT NOT NULL CHECK (origin IN ('fact', 'claim')),
            type TEXT NOT NULL,
            status TEXT NOT NULL,
            node_ids TEXT NOT NULL,          -- a JSON array
            data TEXT NOT NULL,              -- a JSON object
            hash TEXT NOT NULL               -- of the columns above and the hash of the run's event before
        )""")
    db.execute("CREATE INDEX events_by_run ON events (run_id, seq)")
    db.execute("CREATE INDEX facts_by_type ON events (type, run_id, seq) WHERE origin = 'fact'")
    db.execute("CREATE INDEX run_openings ON events (seq) WHERE origin = 'fact' AND type = 'task.started'")
    db.execute("""
        CREATE TABLE blobs (
            hash TEXT PRIMARY KEY,           -- SHA-256 of the content before compression
            content BLOB NOT NULL            -- zlib
        )""")
    db.execute("""
        CREATE TABLE chain_heads (           -- a chain alone would not show that its end was cut off
            run_id TEXT PRIMARY KEY,
            hash TEXT NOT NULL
        )""")
    db.execute("""
        CREATE TABLE transcripts (           -- how far each has been read for its token counts
            path TEXT PRIMARY KEY,
            offset INTEGER NOT NULL
        ) WITHOUT ROWID""")
    db.execute("""
        CREATE TABLE counted_messages (      -- so that a message counts once, in whichever files it stands
            id TEXT PRIMARY KEY,
            input INTEGER NOT NULL,
            output INTEGER NOT NULL,
            cache_creation INTEGER NOT NULL,
            cache_read INTEGER NOT NULL
        ) WITHOUT ROWID""")
    for table in _APPEND_ONLY_TABLES:
        for action in ("UPDATE", "DELETE"):
            db.execute(f"""
                CREATE TRIGGER {table}_no_{action.lower()} BEFORE {action} ON {table}
                BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""")
    # REPLACE deletes a row without firing the delete trigger.
    db.execute("""
        CREATE TRIGGER events_no_replace BEFORE INSERT ON events
        WHEN EXISTS (SELECT 1 FROM events WHERE seq = NEW.seq OR id = NEW.id)
        BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""")
    db.execute("""
        CREATE TRIGGER blobs_no_replace BEFORE INSERT ON blobs
        WHEN EXISTS (SELECT 1 FROM blobs WHERE hash = NEW.hash)
        BEGIN SELECT RAISE(IGNORE); END""")


@migrations(name="0002_trees_as_differences")
def _trees_as_differences(db: Database) -> None:
    # With a base, the content is a JSON object of the paths that differ from that tree, with null for a removed one.
    # The hash is still that of the whole tree.
    db.execute("ALTER TABLE blobs ADD COLUMN base TEXT REFERENCES blobs (hash)")
    db.execute("CREATE INDEX blobs_by_base ON blobs (base) WHERE base IS NOT NULL")
    db.execute("""
        CREATE TABLE provenance (            -- one row
            is_from_0_5 INTEGER NOT NULL     -- its owner was promised that only `gc` drops evidence
        )""")
    db.execute("INSERT INTO provenance SELECT EXISTS (SELECT 1 FROM events) OR EXISTS (SELECT 1 FROM blobs)")


def refuse_if_newer(db: Database, name: str) -> None:
    known = {migration.name for migration in migrations.pending(Database(memory=True, execute_plugins=False))}
    unknown = [migration.name for migration in migrations.applied(db) if migration.name not in known]
    if unknown:
        raise LedgerTooNew(
            f"{name} was written by a newer Proof Replay (migration {unknown[-1]}) and was left untouched: "
            "upgrade proof-replay"
        )
