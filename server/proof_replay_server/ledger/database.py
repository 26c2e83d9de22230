"""The one connection to the ledger, shared by all threads under a lock."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from proof_replay_server.ledger.schema import migrations, refuse_if_newer
from proof_replay_server.model.errors import LedgerDamaged, StorageFailed


class LedgerDatabase:
    def __init__(self, path: Path) -> None:
        self.name = f"{path.parent.name}/{path.name}"
        self._lock = threading.RLock()
        with self._explained():
            if path.exists():
                with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as read_only:
                    refuse_if_newer(Database(read_only, execute_plugins=False), self.name)
            self._db = Database(sqlite3.connect(path, check_same_thread=False), execute_plugins=False)
            self._db.enable_wal()
            # FULL syncs at each commit, so an acknowledged event survives a power cut.
            self._db.execute("PRAGMA synchronous = FULL")
            self._db.execute("PRAGMA foreign_keys = ON")
            migrations.apply(self._db)

    @contextmanager
    def transaction(self) -> Iterator[Database]:
        with self._lock, self._explained(), self._db.atomic():
            yield self._db

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise StorageFailed(f"cannot use {self.name}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise LedgerDamaged(f"{self.name} is damaged ({error}): move it aside to start a new one") from error
