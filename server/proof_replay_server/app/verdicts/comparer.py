"""Sets a run against the files, with every finished recording counted."""

from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.app.runs.at_event import comparison_at
from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.runs.run import Run, load_run, look_now, resolve_run_id, sketch_run
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.trees import tree_of


class Comparer:
    def __init__(self, ledger: Ledger, workspace: WorkspaceFiles, ingester: Ingester) -> None:
        self._ledger = ledger
        self._workspace = workspace
        self._ingester = ingester

    def now(self, run_id: str, *, may_be_closed: bool) -> Comparison:
        return Comparison(self._ledger, self._workspace, self.run(run_id, may_be_closed=may_be_closed))

    def as_watched(self, run_id: str) -> Comparison:
        """Of an open run. The files may be the watcher's and the chain is not checked, so it proves nothing."""
        self._ingester.collect_spool()
        run = sketch_run(self._ledger, resolve_run_id(self._ledger, run_id, may_be_closed=False))
        now = tree_of(look_now(self._ledger, self._workspace, run).snapshot)
        return Comparison(self._ledger, self._workspace, run, now)

    def at_event(self, run_id: str, seq: int) -> Comparison:
        return comparison_at(self._ledger, self._workspace, self.run(run_id, may_be_closed=True), seq)

    def run(self, run_id: str, *, may_be_closed: bool) -> Run:
        self._ingester.collect_spool()
        return load_run(self._ledger, resolve_run_id(self._ledger, run_id, may_be_closed=may_be_closed))
