"""The one connection to the ledger, shared by all threads under a lock."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from proof_replay_server.ledger.schema import migrations, refuse_if_newer
from proof_replay_server.model.errors import LedgerDamaged, StorageFailed


class LedgerDatabase:
    def __init__(self, path: Path) -> None:
        self.name = f"{path.parent.name}/{path.name}"
        self._path = path
        self._lock = threading.RLock()
        # Why the last write failed, until one succeeds.
        self.problem = ""
        with self._explained():
            if path.exists():
                with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as read_only:
                    refuse_if_newer(Database(read_only, execute_plugins=False), self.name)
            self._db = Database(sqlite3.connect(path, check_same_thread=False), execute_plugins=False)
            self._identity = path.stat()
            # It takes effect only in a new file. With it, `gc` needs no room for a second copy.
            self._db.execute("PRAGMA auto_vacuum = INCREMENTAL")
            self._db.enable_wal()
            # FULL syncs at each commit, so an acknowledged event survives a power cut.
            self._db.execute("PRAGMA synchronous = FULL")
            # On macOS a plain fsync leaves the data in the drive's cache. Elsewhere this changes nothing.
            self._db.execute("PRAGMA fullfsync = ON")
            self._db.execute("PRAGMA foreign_keys = ON")
            migrations.apply(self._db)
            self.is_from_0_5 = bool(self._db.execute("SELECT max(is_from_0_5) FROM provenance").fetchone()[0])

    @contextmanager
    def transaction(self) -> Iterator[Database]:
        with self._lock, self._explained(), self._db.atomic():
            yield self._db

    def row(self, query: str, *values: object) -> Any:
        """The first, or None. One statement needs no transaction, which would cost more than the reading."""
        with self._lock, self._explained():
            return self._db.conn.execute(query, values).fetchone()

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """A transaction that is refused if its file could no longer be found again."""
        try:
            with self.transaction() as db:
                if not self.is_in_place():
                    raise StorageFailed(f"{self.name} has been moved or removed, so its daemon is ending: try again")
                changes = db.conn.total_changes
                yield db
                has_written = db.conn.total_changes > changes
        except (StorageFailed, LedgerDamaged) as error:
            self.problem = str(error)
            raise
        self.problem = "" if has_written else self.problem

    @contextmanager
    def writing_ahead(self) -> Iterator[Database]:
        """As `writing`, for what matters only once an event names it. That event's commit syncs the whole log."""
        with self._lock:
            is_outermost = not self._db.conn.in_transaction
            if is_outermost:
                self._db.execute("PRAGMA synchronous = NORMAL")
            try:
                with self.writing() as db:
                    yield db
            finally:
                if is_outermost:
                    self._db.execute("PRAGMA synchronous = FULL")

    def size(self) -> int:
        """The bytes in use."""
        query = """
            SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        with self.transaction() as db:
            return int(db.execute(query).fetchone()[0])

    def is_in_place(self) -> bool:
        try:
            return os.path.samestat(self._identity, self._path.stat())
        except OSError:
            return False

    def shrink(self) -> None:
        """Gives free pages back to the file system."""
        with self._lock, self._explained():
            self._db.conn.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise StorageFailed(f"cannot use {self.name} ({error}): check the disk's free space") from error
        except sqlite3.DatabaseError as error:
            raise LedgerDamaged(
                f"{self.name} is damaged ({error}): stop the daemon and move it aside to start anew"
            ) from error
