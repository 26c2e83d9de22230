"""A run's baseline and test runs, set against the files as they are now."""

import posixpath
from collections.abc import Sequence
from functools import cached_property

from proof_replay_server.app.runs.others_changes import MOST_OF_OTHERS, others_changes
from proof_replay_server.app.runs.run import Run, snapshot_now
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.changes.code_of_tests import CodeReader
from proof_replay_server.changes.file_kinds import Classifier
from proof_replay_server.changes.file_names import CODE_FOLDERS, NAMED_LIKE_A_CONFIG
from proof_replay_server.changes.reach import Reach
from proof_replay_server.commands.package_scripts import package_of, scripts_in
from proof_replay_server.model.challenge import PastChallenge
from proof_replay_server.model.events import ChallengeCompleted, EventType
from proof_replay_server.model.evidence import TestRun
from proof_replay_server.model.trees import Delta, FileKind, Tree, apply_delta, delta_between, tree_of


class Comparison:
    def __init__(
        self, ledger: Ledger, workspace: WorkspaceFiles, run: Run, now: Tree | None = None, also: Sequence[TestRun] = ()
    ) -> None:
        """`also` are test runs that are not in the ledger yet."""
        self.run = run
        self.root = workspace.root
        self.sources = workspace.sources
        self.index = workspace.index
        self.ledger = ledger
        self._workspace = workspace
        self.now = tree_of(snapshot_now(ledger, workspace, run)) if now is None else now
        self.delta = delta_between(run.baseline, self.now)
        recorded = [(ledger.test_run(blob), event_id) for blob, event_id in run.test_run_blobs()]
        recorded += ((test_run, "") for test_run in also)
        self.test_runs = sorted(
            {test_run.id: test_run for test_run, _ in recorded}.values(), key=lambda own: not own.is_challenge
        )
        self.challenges = [
            PastChallenge(ledger.delta(own.tree_blob), ledger.challenge(own.challenge_blob), event.id)
            for event, own in run.all(EventType.CHALLENGE_COMPLETED, ChallengeCompleted)
        ]
        completed = run.all(EventType.CHALLENGE_COMPLETED, ChallengeCompleted)
        self.surveys = list({blob: ledger.test_run(blob) for _, own in completed for blob in own.survey_blobs}.values())
        self.event_ids = {test_run.id: event_id for test_run, event_id in recorded}
        started = {path for test_run in self.test_runs for path in test_run.run_directly}
        imported = {path for test_run in self.test_runs for path in test_run.loaded - test_run.run_directly}
        interim = {path: digest for test_run in self.test_runs for path, digest in test_run.tree.items() if digest}
        self.classifier = Classifier(
            [run.baseline, self.now, interim],
            ledger.blobs.get,
            mentions=workspace.mentions,
            of_baseline=workspace.baseline_classifier(run.started.baseline_blob, run.started.source_extensions),
            written=frozenset(path for own in self.test_runs for path in (*own.created, *own.rewritten)),
            run_directly=frozenset(started - imported),
            source_extensions=run.started.source_extensions,
        )
        self._readers: dict[tuple[tuple[str, str | None], ...], CodeReader] = {}

    @cached_property
    def others_changes(self) -> frozenset[str]:
        return others_changes(
            self.ledger, self._workspace, self.run, [self.delta, *(run.tree for run in self.test_runs)]
        )

    @cached_property
    def switched_files(self) -> frozenset[str]:
        """The files in which a test run from before a branch switch differs, and that need not be compared one by one.

        Once one of them differs in its code, it does not matter which of the others were only formatted.
        """
        found: set[str] = set()
        for run in self.test_runs if len(self.others_changes) > MOST_OF_OTHERS else ():
            paths = self.others_changes.intersection(run.tree).difference(self.delta)
            scripts = (p for p in sorted(paths) if p in self.now and self.classifier.is_source(p))
            if len(paths) > MOST_OF_OTHERS and not all(self._is_same_code(path, run.tree[path]) for path in scripts):
                found |= paths
        return frozenset(found)

    @cached_property
    def switched_bystanders(self) -> frozenset[str]:
        """The scripts among those that no test run has loaded. Whether each is source or a test decides nothing.

        A config is none of them, since a runner reads that before the recorder looks.
        """
        unloaded = self.switched_files.difference(*(run.loaded for run in self.test_runs))
        scripts = filter(self.classifier.is_measured, unloaded)
        return frozenset(path for path in scripts if not NAMED_LIKE_A_CONFIG.fullmatch(posixpath.basename(path)))

    def _is_same_code(self, path: str, digest: str | None) -> bool:
        return digest is not None and self.sources.is_same_code(path, self.now[path], digest)

    def measuring_runs(self) -> list[TestRun]:
        """Those that ran on the files as they are, docs aside."""
        runs = list(map(self.ledger.test_run, self.run.measured_blobs()))
        now = {p: digest for p, digest in self.delta.items() if runs and self.classifier.kind(p) is not FileKind.DOCS}
        return [run for run in runs if run.tree == now]

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.classifier, self.now, self.sources.read_blob)

    def is_removed_script(self, path: str) -> bool:
        """It is gone, and nothing imported it. Among the product's own code, only a new file is taken for one."""
        if path in self.now or not self.classifier.has_code_extension(path):
            return False
        is_among_code = path in self.run.baseline and not CODE_FOLDERS.isdisjoint(path.split("/")[:-1])
        return not is_among_code and self.reach.is_standalone(path) and not self.reach.is_named_by_a_manifest(path)

    def with_test_runs(self, also: Sequence[TestRun]) -> "Comparison":
        return Comparison(self.ledger, self._workspace, self.run, self.now, also)

    def changed(self, kind: FileKind) -> list[str]:
        if kind is FileKind.SOURCE:
            return list(filter(self.classifier.is_source, self.delta))
        return [path for path in self.delta if self.classifier.kind(path) is kind]

    def reader(self, delta: Delta) -> CodeReader:
        key = tuple(delta.items())
        if key not in self._readers:
            self._readers[key] = CodeReader(
                apply_delta(self.run.baseline, delta),
                self.sources,
                self.is_test_file,
                self.classifier.has_code_extension,
                lambda: {*self.classifier.possible_fixtures, *delta},
            )
        return self._readers[key]

    def is_test_file(self, path: str) -> bool:
        return self.classifier.kind(path) is FileKind.TEST

    def scripts_at(self, folder: str) -> dict[str, str]:
        digest = self.now.get(posixpath.join(package_of(folder, self.now), "package.json"))
        return scripts_in(self.sources.read_blob(digest) if digest else None)
