"""Content stored by its hash: files, trees and test runs."""

import re
import time
import zlib
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

import msgspec

from proof_replay_server.ledger.database import LedgerDatabase
from proof_replay_server.model.errors import LedgerDamaged
from proof_replay_server.model.layered import Layered, layered
from proof_replay_server.model.trees import Delta, apply_delta, content_hash

T = TypeVar("T")

_HASH = re.compile(rb"[0-9a-f]{64}")
# A blob is stored before the event that names it. No call takes this long between the two.
_IN_FLIGHT_SECONDS = 3600
# Hooks wait for the ledger while a batch is dropped, and get their turn in the pause after it.
_SWEEP_BATCH = 100
_SWEEP_PAUSE_SECONDS = 0.002


def _as_plain(value: object) -> object:
    if isinstance(value, Layered):
        return value.whole
    raise NotImplementedError


_encode = msgspec.json.Encoder(order="deterministic", enc_hook=_as_plain).encode


class Stored(NamedTuple):
    """A row as it is, unchecked."""

    content: bytes
    # If the content is a tree's difference from another, the hash of that one.
    base: str | None


def hash_of_value(value: object) -> str:
    """The hash under which `put_value` would store it."""
    return content_hash(_encode(value))


def hashes_in(content: bytes) -> set[str]:
    return {found.decode() for found in _HASH.findall(content)}


class BlobStore:
    def __init__(self, database: LedgerDatabase) -> None:
        self._database = database
        # When each was last stored, oldest first.
        self._put_at: OrderedDict[str, float] = OrderedDict()

    def put_all(self, contents: Mapping[str, bytes]) -> None:
        new = self.missing_among(contents)
        # Compressing is slow, and every other thread would wait for a transaction around it.
        rows = [[digest, zlib.compress(contents[digest], 3)] for digest in new]
        with self._database.writing_ahead() as db:
            # A trigger skips a blob that another thread has stored meanwhile.
            db.conn.executemany("INSERT INTO blobs (hash, content) VALUES (?, ?)", rows)

    def put_value(self, value: object) -> str:
        content = _encode(value)
        digest = content_hash(content)
        self.put_all({digest: content})
        return digest

    def put_difference(self, digest: str, base: str, delta: Delta) -> bool:
        """Stores the tree with this hash. False if `gc` has taken the base."""
        content = zlib.compress(_encode(delta))
        with self._database.writing_ahead() as db:
            db.execute("INSERT INTO blobs SELECT ?, ?, hash FROM blobs WHERE hash = ?", [digest, content, base])
            return not self.missing_among([digest])

    def missing_among(self, digests: Iterable[str]) -> list[str]:
        """The caller is about to name them all in an event, so `gc` leaves them alone for now."""
        digests = list(digests)
        with self._database.transaction() as db:
            self._note_put(digests)
            return [d for d in digests if not db.execute("SELECT 1 FROM blobs WHERE hash = ?", [d]).fetchone()]

    def get(self, digest: str) -> bytes | None:
        stored = self.stored(digest)
        if stored is None:
            return None
        content = _encode(self.layers_of(digest)[-1][1]) if stored.base else stored.content
        if content_hash(content) != digest:
            raise self.damaged(digest, "was altered")
        return content

    def get_value(self, digest: str, kind: type[T]) -> T:
        content = self.get(digest)
        if content is None:
            raise self.damaged(digest, "is missing")
        return msgspec.json.decode(content, type=kind)

    def stored(self, digest: str) -> Stored | None:
        row = self._database.row("SELECT content, base FROM blobs WHERE hash = ?", digest)
        with suppress(zlib.error, TypeError):
            return Stored(zlib.decompress(row[0]), row[1]) if row else None
        raise self.damaged(digest, "was altered")

    def entries_of(self, digest: str) -> tuple[Delta, str | None]:
        """What the row of a tree holds, and its base. Unchecked."""
        stored = self.stored(digest)
        if stored is None:
            raise self.damaged(digest, "is missing")
        try:
            return msgspec.json.decode(stored.content, type=Delta), stored.base
        except msgspec.DecodeError as error:
            raise self.damaged(digest, "was altered") from error

    def layers_of(self, digest: str) -> list[tuple[str, Layered[str]]]:
        """Each tree that this one is built on, from the one that is stored whole to itself. Unchecked."""
        rows: dict[str, Delta] = {}
        following: str | None = digest
        while following:
            if following in rows:
                raise self.damaged(digest, "was altered")
            own = following
            rows[own], following = self.entries_of(own)
        own, entries = rows.popitem()
        layers = [(own, layered({path: found for path, found in entries.items() if found}))]
        for own, delta in reversed(rows.items()):
            layers.append((own, apply_delta(layers[-1][1], delta)))
        return layers

    def base_of(self, digest: str) -> str | None:
        row = self._database.row("SELECT base FROM blobs WHERE hash = ?", digest)
        return row[0] if row else None

    def reachable_from(self, roots: Iterable[str]) -> set[str]:
        """It may keep too much, since anything in a JSON blob that looks like a hash is taken for one."""
        reached = set(roots)
        pending = list(reached)
        while pending:
            content = self.get(pending.pop()) or b""
            found = hashes_in(content) - reached if content.startswith((b"{", b"[")) else set()
            reached |= found
            pending += found
        return reached

    def drop_all_but(self, kept: set[str], put_since: float) -> tuple[int, int]:
        """How many blobs went, and their bytes. Those that were stored since that time stay, and so does any base."""
        sizes = []
        for batch in self._newest_first():
            unused = [digest for digest in batch if digest not in kept]
            if not unused:
                continue
            with self._database.writing() as db:
                (guard,) = db.execute("SELECT sql FROM sqlite_master WHERE name = 'blobs_no_delete'").fetchone()
                db.execute("DROP TRIGGER blobs_no_delete")
                for digest in unused:
                    is_in_flight = digest in self._put_at and self._put_at[digest] >= put_since
                    if not (is_in_flight or db.execute("SELECT 1 FROM blobs WHERE base = ?", [digest]).fetchone()):
                        sizes += db.execute("SELECT length(content) FROM blobs WHERE hash = ?", [digest]).fetchone()
                        db.execute("DELETE FROM blobs WHERE hash = ?", [digest])
                db.execute(guard)
            self._database.shrink()
            time.sleep(_SWEEP_PAUSE_SECONDS)
        return len(sizes), sum(sizes)

    def damaged(self, digest: str, how: str) -> LedgerDamaged:
        return LedgerDamaged(f"blob {digest[:12]} in {self._database.name} {how}: move the ledger aside and start anew")

    def _newest_first(self) -> Iterator[list[str]]:
        """In this order a difference comes before its base."""
        query, before = "SELECT rowid, hash FROM blobs WHERE rowid < ? ORDER BY rowid DESC LIMIT ?", 2**63 - 1
        while True:
            with self._database.transaction() as db:
                rows = db.execute(query, [before, _SWEEP_BATCH]).fetchall()
            if not rows:
                return
            yield [digest for _, digest in rows]
            before = rows[-1][0]

    def _note_put(self, digests: Iterable[str]) -> None:
        now = time.time()
        for digest in digests:
            self._put_at[digest] = now
            self._put_at.move_to_end(digest)
        while self._put_at and next(iter(self._put_at.values())) < now - _IN_FLIGHT_SECONDS:
            self._put_at.popitem(last=False)
