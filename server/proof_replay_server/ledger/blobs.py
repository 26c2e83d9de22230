"""Content stored by its hash: files, trees and test runs."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

import msgspec

from proof_replay_server.ledger.database import LedgerDatabase
from proof_replay_server.model.errors import LedgerDamaged
from proof_replay_server.model.trees import content_hash

T = TypeVar("T")


_encode = msgspec.json.Encoder(order="deterministic").encode


def hash_of_value(value: object) -> str:
    """That under which `put_value` would store it."""
    return content_hash(_encode(value))


class BlobStore:
    def __init__(self, database: LedgerDatabase) -> None:
        self._database = database

    def put_all(self, contents: Mapping[str, bytes]) -> None:
        with self._database.transaction() as db:
            for digest, content in contents.items():
                if not db.execute("SELECT 1 FROM blobs WHERE hash = ?", [digest]).fetchone():
                    db.execute("INSERT INTO blobs VALUES (?, ?)", [digest, zlib.compress(content, 3)])

    def get(self, digest: str) -> bytes | None:
        with self._database.transaction() as db:
            row = db.execute("SELECT content FROM blobs WHERE hash = ?", [digest]).fetchone()
        if row is None:
            return None
        with suppress(zlib.error, TypeError):
            content = zlib.decompress(row[0])
            if content_hash(content) == digest:
                return content
        raise self._damaged(digest, "was altered")

    def put_value(self, value: object) -> str:
        content = _encode(value)
        digest = content_hash(content)
        self.put_all({digest: content})
        return digest

    def get_value(self, digest: str, kind: type[T]) -> T:
        content = self.get(digest)
        if content is None:
            raise self._damaged(digest, "is missing")
        return msgspec.json.decode(content, type=kind)

    def _damaged(self, digest: str, how: str) -> LedgerDamaged:
        return LedgerDamaged(f"blob {digest[:12]} in {self._database.name} {how}: move the ledger aside and start anew")
