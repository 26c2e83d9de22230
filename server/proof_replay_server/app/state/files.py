"""The workspace's files: where they are, what they hold now, and what was parsed from them."""

from functools import lru_cache

from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.changes.file_kinds import Classifier
from proof_replay_server.changes.mentions import Mentions
from proof_replay_server.changes.sources import Sources
from proof_replay_server.graph.index import Index
from proof_replay_server.workspace.scanner import Scanner
from proof_replay_server.workspace.state import StateFolder
from proof_replay_server.workspace.watched_tree import WatchedTree


class WorkspaceFiles:
    def __init__(self, state: StateFolder, ledger: Ledger) -> None:
        blobs = ledger.blobs
        self.state = state
        self.root = state.root
        self.scanner = Scanner(state.root, blobs.put_all)
        self.tree = WatchedTree(state, self.scanner)
        self.sources = Sources(blobs.get)
        self.languages = self.sources.languages
        self.mentions = Mentions(blobs.get)
        self.index = Index(state.root, state.graph_cache, blobs.get, self.scanner.why_unread)
        self._ledger = ledger
        # It takes the hash of a baseline's blob, and the extensions of source.
        self.baseline_classifier = lru_cache(maxsize=2)(self._baseline_classifier)

    def _baseline_classifier(self, digest: str, extensions: tuple[str, ...]) -> Classifier:
        baseline = self._ledger.tree(digest)
        return Classifier([baseline], self._ledger.blobs.get, mentions=self.mentions, source_extensions=extensions)
