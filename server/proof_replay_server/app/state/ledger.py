"""The open ledger: its events and blobs, and the values that blobs hold."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from proof_replay_server.ledger.blobs import BlobStore
from proof_replay_server.ledger.database import LedgerDatabase
from proof_replay_server.ledger.events import EventLog
from proof_replay_server.ledger.trees import TreeStore
from proof_replay_server.ledger.usage import UsageBook
from proof_replay_server.model.challenge import Challenge, TrialResult
from proof_replay_server.model.events import RunStarted
from proof_replay_server.model.evidence import TestRun
from proof_replay_server.model.trees import Delta, Tree
from proof_replay_server.workspace.ignore import IgnoreMatcher, IgnoreRules


class Ledger:
    def __init__(self, path: Path, on_append: Callable[[], None]) -> None:
        self.database = LedgerDatabase(path)
        self.events = EventLog(self.database, on_append)
        self.blobs = BlobStore(self.database)
        self.trees = TreeStore(self.blobs)
        self.usage = UsageBook(self.database)
        # Each of these takes a blob's hash. A blob never changes, so it is decoded once.
        self.tree = self.trees.get
        self.delta = lru_cache(maxsize=256)(self._delta)
        self.matcher = lru_cache(maxsize=4)(self._matcher)
        self.test_run = lru_cache(maxsize=256)(self._test_run)
        self.challenge = lru_cache(maxsize=32)(lambda digest: self.blobs.get_value(digest, Challenge))
        self.trial = lru_cache(maxsize=1024)(lambda digest: self.blobs.get_value(digest, TrialResult))

    def put_baseline(self, tree: Tree) -> str:
        newest = self.events.run_openings(self.events.last_seq() + 1, 1)
        return self.trees.put(tree, like=newest[0].data(RunStarted).baseline_blob if newest else None)

    def _delta(self, digest: str) -> Delta:
        return self.blobs.get_value(digest, Delta)

    def _matcher(self, digest: str) -> IgnoreMatcher:
        return IgnoreMatcher(self.blobs.get_value(digest, IgnoreRules))

    def _test_run(self, digest: str) -> TestRun:
        return self.blobs.get_value(digest, TestRun)
