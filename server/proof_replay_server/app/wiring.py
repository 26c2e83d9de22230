"""Builds the long-lived parts of one workspace. Only the daemon and the server's builder see them all."""

from proof_replay_server.app.challenge.subject import Subjects
from proof_replay_server.app.graph.imports_now import ImportsNow
from proof_replay_server.app.graph.right_of_way import RightOfWay
from proof_replay_server.app.history.garbage import GarbageCollector
from proof_replay_server.app.history.list_sessions import SessionReader
from proof_replay_server.app.history.size_keeper import SizeKeeper
from proof_replay_server.app.hooks.handler import HookHandler
from proof_replay_server.app.hooks.journal import Journals
from proof_replay_server.app.hooks.token_sampler import TokenSampler
from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.app.recordings.ownership import Owners
from proof_replay_server.app.state.change_feed import ChangeFeed
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.app.state.live_index import LiveIndex
from proof_replay_server.app.state.observations import Observations
from proof_replay_server.app.state.session_store import SessionStore
from proof_replay_server.app.verdicts.advice import Adviser
from proof_replay_server.app.verdicts.comparer import Comparer
from proof_replay_server.graph.resolve.code_graph import CodeGraph
from proof_replay_server.workspace.state import StateFolder


class Parts:
    """Building them starts no thread."""

    def __init__(self, state: StateFolder) -> None:
        self.feed = ChangeFeed()
        self.ledger = ledger = Ledger(state.ledger, on_append=lambda: self.feed.note(events=1))
        self.workspace = workspace = WorkspaceFiles(state, ledger)
        self.right_of_way = RightOfWay()
        graph = CodeGraph(workspace.index, ledger.blobs.get, self.right_of_way.give)
        self.live = LiveIndex(workspace.tree, graph, self.feed)
        self.observations = Observations(ledger)
        self.sessions = SessionStore(ledger.events)
        self.ingester = Ingester(ledger, workspace, Owners(ledger, self.sessions))
        self.comparer = Comparer(ledger, workspace, self.ingester)
        self.adviser = Adviser(self.live, ImportsNow(workspace), self.observations)
        self.subjects = Subjects(ledger, workspace)
        self.journals = Journals(ledger, workspace, self.sessions, self.ingester, self.adviser)
        self.sampler = TokenSampler(ledger.usage, self.journals)
        self.hooks = HookHandler(state, self.journals, self.sampler)
        self.session_reader = SessionReader(state.root, ledger, self.sessions, self.ingester, self.sampler)
        self.collector = GarbageCollector(ledger, workspace, self.sessions, self.ingester)
        self.size_keeper = SizeKeeper(state, ledger.database, self.collector, self.ingester)

    def close(self) -> None:
        self.ingester.audits.finish()
        self.live.stop()
        self.ledger.database.close()
