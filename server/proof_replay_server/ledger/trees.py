"""Stores each tree as its difference from an earlier one. Its hash is that of the whole tree, however it is stored."""

import threading
from collections.abc import Iterable
from contextlib import suppress

from proof_replay_server.ledger.blobs import BlobStore, hash_of_value
from proof_replay_server.model.errors import LedgerDamaged
from proof_replay_server.model.layered import layered
from proof_replay_server.model.trees import Tree, delta_between

_MOST_KEPT = 16


class TreeStore:
    def __init__(self, blobs: BlobStore) -> None:
        self._blobs = blobs
        # The most recently used come last.
        self._kept: dict[str, Tree] = {}
        self._lock = threading.Lock()

    def get(self, digest: str) -> Tree:
        tree = self._kept.get(digest)
        if tree is None:
            tree = self._blobs.layers_of(digest)[-1][1]
            if hash_of_value(tree) != digest:
                raise self._blobs.damaged(digest, "was altered")
        self._keep(digest, tree)
        return tree

    def put(self, tree: Tree, *, like: str | None) -> str:
        """`like` is the hash of a stored tree that it probably resembles."""
        tree = layered(tree)
        digest = hash_of_value(tree)
        if self._blobs.missing_among([digest]) and not self._put_as_difference(digest, tree, like):
            self._blobs.put_value(tree)
        self._keep(digest, tree)
        return digest

    def files_of(self, trees: Iterable[str]) -> set[str]:
        """The hashes of the files in these trees. A version that only a base of theirs has is not among them."""
        wanted = set(trees)
        bases: dict[str, str | None] = {}
        for digest in wanted:
            own: str | None = digest
            while own and own not in bases:
                bases[own] = self._blobs.base_of(own)
                own = bases[own]
        # For each base, the paths that every wanted tree above it has replaced.
        hidden: dict[str, set[str]] = {}
        files: set[str] = set()
        for digest in sorted(bases, key=lambda own: -_depth(own, bases)):
            entries, base = self._blobs.entries_of(digest)
            replaced = set() if digest in wanted else hidden.get(digest, set())
            files.update(found for path, found in entries.items() if found and path not in replaced)
            if base:
                replaced = replaced.union(entries)
                hidden[base] = hidden.get(base, replaced) & replaced
        return files

    def _put_as_difference(self, digest: str, tree: Tree, like: str | None) -> bool:
        """Each difference in a chain is at most half the size of the one below it, and takes it in otherwise.

        So a chain is no longer than the logarithm of the tree's size, and a change is stored again about as often.
        """
        base = like
        # The earlier tree may have been collected.
        with suppress(LedgerDamaged):
            while base:
                earlier, below = self.get(base), self._blobs.base_of(base)
                delta = delta_between(earlier, tree)
                if 2 * len(delta) <= len(self._blobs.entries_of(base)[0] if below else earlier):
                    return self._blobs.put_difference(digest, base, delta)
                base = below
        return False

    def _keep(self, digest: str, tree: Tree) -> None:
        with self._lock:
            self._kept.pop(digest, None)
            self._kept[digest] = tree
            if len(self._kept) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]


def _depth(digest: str, bases: dict[str, str | None]) -> int:
    # A set, so that a damaged chain that leads in a circle ends.
    chain = {digest}
    while (digest := bases[digest] or digest) not in chain:
        chain.add(digest)
    return len(chain)
