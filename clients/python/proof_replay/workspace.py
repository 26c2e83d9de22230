"""A workspace, through its daemon. An empty `run_id` means the newest open run."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

from proof_replay.chunks import chunks_of
from proof_replay.connection import call, stop_daemon
from proof_replay.conversion import from_message
from proof_replay.errors import ProofReplayError, with_own_errors
from proof_replay.graph import Graph
from proof_replay.history import exported, import_history
from proof_replay.launcher import is_serving
from proof_replay.recording import run_tests
from proof_replay.roots import find_root
from proof_replay.session_types import Session
from proof_replay.types import (
    AddedCoverage,
    Challenge,
    Collected,
    DaemonStatus,
    Event,
    Execution,
    Imported,
    Marks,
    Progress,
    RecordedCommand,
    Report,
    RunSummary,
    Scan,
    StartedRun,
    TestResult,
    Verdict,
)
from proof_replay.watch import Watch
from proof_replay_stubs import daemon_pb2, evidence_pb2, graph_pb2, ledger_pb2, proof_pb2, sessions_pb2
from proof_replay_stubs.daemon_pb2_grpc import DaemonStub
from proof_replay_stubs.evidence_pb2_grpc import EvidenceStub
from proof_replay_stubs.graph_pb2_grpc import GraphStub
from proof_replay_stubs.ledger_pb2_grpc import LedgerStub
from proof_replay_stubs.proof_pb2_grpc import ProofStub
from proof_replay_stubs.sessions_pb2_grpc import SessionsStub

T = TypeVar("T")

DEFAULT_BUDGET_SECONDS = 300.0


@with_own_errors
class Workspace:
    def __init__(self, root: str | Path | None = None) -> None:
        self.root = find_root(root)
        self.graph = Graph(self.root)

    def start_daemon(self) -> DaemonStatus:
        request = daemon_pb2.GetStatusRequest()
        return from_message(DaemonStatus, call(self.root, lambda channel: DaemonStub(channel).GetStatus(request)))

    def daemon_status(self) -> DaemonStatus | None:
        """None if no daemon is running. Unlike other methods, this does not start one."""
        return self.start_daemon() if is_serving(self.root) else None

    def stop_daemon(self) -> bool:
        """Returns False if no daemon was running. One that does not answer is killed."""
        return stop_daemon(self.root)

    def scan(self, *, write_default_config: bool = False) -> Scan:
        request = graph_pb2.ScanRequest(write_default_config=write_default_config)
        return from_message(Scan, call(self.root, lambda channel: GraphStub(channel).Scan(request)))

    def start_run(self, prompt: str) -> StartedRun:
        request = proof_pb2.StartRunRequest(prompt=prompt)
        return from_message(StartedRun, call(self.root, lambda channel: ProofStub(channel).StartRun(request)))

    def run_tests(
        self,
        command: Sequence[str],
        *,
        cwd: str | Path = "",
        run_id: str = "",
        stage: str = "",
        stdout: int | None = None,
    ) -> RecordedCommand:
        """Runs and records a command. `cwd` is relative to the root. `stdout` is a descriptor for its output."""
        return run_tests(self.root, command, self.root / cwd, run_id=run_id, stage=stage, stdout=stdout)

    def runs(self) -> Iterator[RunSummary]:
        """Every run, newest first."""
        request = sessions_pb2.ListRunsRequest()
        while page := call(self.root, lambda channel: SessionsStub(channel).ListRuns(request)).runs:
            yield from (from_message(RunSummary, run) for run in page)
            request.before_seq = page[-1].seq

    def watch(self, run_id: str = "", *, after_seq: int | None = None) -> Watch:
        """Follows the events of one run, or of all runs if `run_id` is empty. Without `after_seq`, it starts now."""
        return Watch(self.root, run_id, after_seq)

    def config(self) -> dict[str, Any]:
        request = daemon_pb2.GetConfigRequest()
        return dict(json.loads(call(self.root, lambda channel: DaemonStub(channel).GetConfig(request)).config_json))

    def marks(self, run_id: str = "") -> Marks:
        request = proof_pb2.GetMarksRequest(run_id=run_id)
        return from_message(Marks, call(self.root, lambda channel: ProofStub(channel).GetMarks(request)))

    def draft_proof(self, run_id: str = "") -> str:
        request = proof_pb2.DraftProofRequest(run_id=run_id)
        return call(self.root, lambda channel: ProofStub(channel).DraftProof(request)).markdown

    def evaluate(self, run_id: str = "") -> Verdict:
        request = proof_pb2.EvaluateRequest(run_id=run_id)
        return from_message(Verdict, call(self.root, lambda channel: ProofStub(channel).Evaluate(request)).verdict)

    def start_run_from_base(
        self, prompt: str, base_ref: str, *, waive_reproduction: bool = False, find_kind: bool = False
    ) -> StartedRun:
        request = proof_pb2.StartRunFromBaseRequest(
            prompt=prompt, base_ref=base_ref, waive_reproduction=waive_reproduction, find_kind=find_kind
        )
        return from_message(StartedRun, call(self.root, lambda channel: ProofStub(channel).StartRunFromBase(request)))

    def report(self, run_id: str = "", *, with_prompts: bool = False, at_seq: int = 0) -> Report:
        request = proof_pb2.GetReportRequest(run_id=run_id, with_prompts=with_prompts, at_seq=at_seq)
        return from_message(Report, call(self.root, lambda channel: ProofStub(channel).GetReport(request)).report)

    def finish(
        self, run_id: str = "", *, accept_unmeasured: str | None = None, accept_test_changes: str | None = None
    ) -> Verdict:
        request = proof_pb2.FinishRunRequest(
            run_id=run_id, accept_unmeasured=accept_unmeasured, accept_test_changes=accept_test_changes
        )
        return from_message(Verdict, call(self.root, lambda channel: ProofStub(channel).FinishRun(request)).verdict)

    def challenge(
        self,
        command: Sequence[str] = (),
        *,
        cwd: str | Path = "",
        run_id: str = "",
        mutate: bool = False,
        measure: bool = False,
        budget_seconds: float = DEFAULT_BUDGET_SECONDS,
        on_progress: Callable[[Progress], None] = lambda _: None,
    ) -> Challenge:
        """Runs `command`, or else the last one that passed, on old and mutated code in a scratch copy."""
        # Imported here so that other commands start faster.
        from proof_replay.challenge.run import run_challenge

        return run_challenge(
            self.root,
            command,
            self.root / cwd,
            run_id=run_id,
            mutate=mutate,
            measure=measure,
            budget_seconds=budget_seconds,
            on_progress=on_progress,
        )

    def append_event(
        self,
        event_type: str,
        data: Mapping[str, Any] | str = "{}",
        *,
        run_id: str = "",
        status: str = "",
        node_ids: Sequence[str] = (),
    ) -> Event:
        """Records a claim. `data` is a JSON object, or its text."""
        # The id is made here so that a retry is stored once.
        request = ledger_pb2.AppendEventRequest(
            id=f"evt_{os.urandom(9).hex()}",
            run_id=run_id,
            type=event_type,
            status=status,
            node_ids=node_ids,
            data_json=data if isinstance(data, str) else json.dumps(data, ensure_ascii=False),
        )
        return from_message(Event, call(self.root, lambda channel: LedgerStub(channel).AppendEvent(request)).event)

    def events(self, run_id: str = "", *, all_runs: bool = False) -> Iterator[Event]:
        request = ledger_pb2.ListEventsRequest(run_id=run_id, all_runs=all_runs)
        while page := call(self.root, lambda channel: LedgerStub(channel).ListEvents(request)).events:
            yield from (from_message(Event, event) for event in page)
            request.run_id, request.after_seq = page[-1].run_id, page[-1].seq

    def export_history(self) -> Iterator[dict[str, Any]]:
        """Every event, in the npm tool's schema."""
        return exported(self.events(all_runs=True), self.session)

    def import_history(self, path: str | Path) -> Imported:
        """`path` is a file that `export` wrote, or the npm tool's .proof-replay folder."""
        return import_history(self.root, Path(path))

    def collect_garbage(self, older_than: timedelta) -> Collected:
        request = ledger_pb2.CollectGarbageRequest(older_than_seconds=older_than.total_seconds())
        return from_message(Collected, call(self.root, lambda channel: LedgerStub(channel).CollectGarbage(request)))

    def add_coverage(self, folder: str | Path, run_id: str = "") -> AddedCoverage:
        """Sends the JSON files of a NODE_V8_COVERAGE folder."""
        paths = sorted(path for path in Path(folder).glob("*.json") if path.is_file())
        if not paths:
            raise ProofReplayError(f"{folder} is not a folder with JSON files in it", "bad-input")
        for path in paths:
            # Find an unreadable file now. Inside the stream, gRPC would hide the error and only cancel the call.
            path.open("rb").close()
        header = evidence_pb2.CoverageHeader(run_id=run_id, total_bytes=sum(path.stat().st_size for path in paths))

        def parts() -> Iterator[evidence_pb2.AddCoverageRequest]:
            yield evidence_pb2.AddCoverageRequest(header=header)
            yield from (evidence_pb2.AddCoverageRequest(chunk=chunk) for chunk in chunks_of(paths))

        return from_message(AddedCoverage, call(self.root, lambda channel: EvidenceStub(channel).AddCoverage(parts())))

    def test_results(self, test_run_id: str, run_id: str = "") -> list[TestResult]:
        def page(offset: int) -> Sequence[object]:
            request = evidence_pb2.ListTestResultsRequest(run_id=run_id, test_run_id=test_run_id, offset=offset)
            return call(self.root, lambda channel: EvidenceStub(channel).ListTestResults(request)).results

        return _all_pages(TestResult, page)

    def executions(self, test_run_id: str, run_id: str = "") -> list[Execution]:
        def page(offset: int) -> Sequence[object]:
            request = evidence_pb2.ListExecutionsRequest(run_id=run_id, test_run_id=test_run_id, offset=offset)
            return call(self.root, lambda channel: EvidenceStub(channel).ListExecutions(request)).executions

        return _all_pages(Execution, page)

    def sessions(self) -> Iterator[Session]:
        request = sessions_pb2.ListSessionsRequest()
        while (page := call(self.root, lambda channel: SessionsStub(channel).ListSessions(request))).sessions:
            yield from (from_message(Session, session) for session in page.sessions)
            request.after_seq = page.after_seq

    def session(self, session_id: str) -> Session:
        request = sessions_pb2.GetSessionRequest(session_id=session_id)
        return from_message(Session, call(self.root, lambda channel: SessionsStub(channel).GetSession(request)).session)

    def attach(self, provider: str, prompt: str, external_session_id: str = "") -> str:
        """Returns the new run's id. If no session is named, the id is empty: the agent's next hook opens the run."""
        request = sessions_pb2.AttachRequest(provider=provider, external_session_id=external_session_id, prompt=prompt)
        return call(self.root, lambda channel: SessionsStub(channel).Attach(request)).run_id

    def detach(self, provider: str, external_session_id: str = "") -> list[str]:
        request = sessions_pb2.DetachRequest(provider=provider, external_session_id=external_session_id)
        return list(call(self.root, lambda channel: SessionsStub(channel).Detach(request)).session_ids)


def _all_pages(kind: type[T], page: Callable[[int], Sequence[object]]) -> list[T]:
    found: list[T] = []
    while messages := page(len(found)):
        found += (from_message(kind, message) for message in messages)
    return found
