"""The facts of each file, on disk. All of it can be made again, so a damaged cache is thrown away."""

import sqlite3
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import DecodeError, msgpack

from proof_replay_server.graph.facts import FACTS_VERSION, PackedFacts, Summary

Part = Literal["outline", "surface", "body"]


class FactsCache:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:")

    def open(self) -> dict[str, Summary]:
        """What it holds, by path."""
        try:
            self._connect()
            if self._db.execute("PRAGMA user_version").fetchone() == (FACTS_VERSION,):
                rows = self._db.execute("SELECT path, summary FROM facts")
                return {path: msgpack.decode(summary, type=Summary) for path, summary in rows}
        except (sqlite3.DatabaseError, DecodeError):
            pass
        self._start_anew()
        return {}

    def read(self, path: str, digest: str, part: Part) -> bytes | None:
        with self._lock:
            try:
                row = self._db.execute(
                    f"SELECT {part} FROM facts WHERE path = ? AND digest = ?", [path, digest]
                ).fetchone()
            except sqlite3.DatabaseError:
                self._start_anew()
                return None
        return bytes(row[0]) if row else None

    def write(self, facts: Iterable[tuple[str, PackedFacts]], removed: Iterable[str] = ()) -> None:
        rows = [(p, f.summary.digest, msgpack.encode(f.summary), f.outline, f.surface, f.body) for p, f in facts]
        with self._lock:
            try:
                with self._db:
                    self._db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?, ?)", rows)
                    self._db.executemany("DELETE FROM facts WHERE path = ?", ([path] for path in removed))
            except sqlite3.OperationalError:
                # The disk is full. What is missing is extracted again when it is read.
                return
            except sqlite3.DatabaseError:
                self._start_anew()

    def _connect(self) -> None:
        self._db = sqlite3.connect(self._path, check_same_thread=False)
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = OFF")

    def _start_anew(self) -> None:
        self._db.close()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        self._connect()
        self._db.execute("CREATE TABLE facts (path TEXT PRIMARY KEY, digest, summary, outline, surface, body)")
        self._db.execute(f"PRAGMA user_version = {FACTS_VERSION}")
