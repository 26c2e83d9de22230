from collections.abc import Iterator

from proof_replay_server.app.history.list_evidence import list_executions, list_test_results
from proof_replay_server.app.recordings.add_coverage import add_coverage
from proof_replay_server.app.recordings.begin_recording import begin_recording
from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.errors import BadInput
from proof_replay_server.rpc.errors import rpc
from proof_replay_server.rpc.messages import fields_of
from proof_replay_server.workspace.spool import Ending
from proof_replay_stubs import evidence_pb2 as pb
from proof_replay_stubs.evidence_pb2_grpc import EvidenceServicer


class EvidenceService(EvidenceServicer):
    def __init__(self, ledger: Ledger, workspace: WorkspaceFiles, ingester: Ingester) -> None:
        self._ledger = ledger
        self._workspace = workspace
        self._ingester = ingester

    @rpc
    def BeginRecording(self, request: pb.BeginRecordingRequest) -> pb.BeginRecordingResponse:
        run_id = begin_recording(
            self._ledger,
            self._workspace,
            self._ingester,
            run_id=request.run_id,
            recording_id=request.recording_id,
            argv=request.command,
            cwd=request.cwd,
            stage=request.stage,
        )
        return pb.BeginRecordingResponse(run_id=run_id)

    @rpc
    def SubmitRecording(self, parts: Iterator[pb.SubmitRecordingRequest]) -> pb.SubmitRecordingResponse:
        first = next(parts, None)
        if first is None or not first.HasField("header"):
            raise BadInput("a recording must begin with its header")
        header = first.header
        ending = Ending(header.exit_code if header.HasField("exit_code") else None, header.interruption)
        chunks = ((part.chunk.name, part.chunk.data) for part in parts)
        summaries = self._ingester.submit_recording(header.recording_id, ending, chunks, header.total_bytes)
        return pb.SubmitRecordingResponse(test_runs=fields_of(summaries))

    @rpc
    def AddCoverage(self, parts: Iterator[pb.AddCoverageRequest]) -> pb.AddCoverageResponse:
        first = next(parts, None)
        if first is None or not first.HasField("header"):
            raise BadInput("coverage must begin with its header")
        chunks = ((part.chunk.name, part.chunk.data) for part in parts)
        added = add_coverage(self._ledger, self._workspace, first.header.run_id, chunks, first.header.total_bytes)
        return pb.AddCoverageResponse(**added._asdict())

    @rpc
    def ListTestResults(self, request: pb.ListTestResultsRequest) -> pb.ListTestResultsResponse:
        results = list_test_results(self._ledger, request.run_id, request.test_run_id, request.offset)
        return pb.ListTestResultsResponse(
            results=(
                pb.TestResult(
                    file=r.test.file, name=fields_of(r.test.name), outcome=r.outcome.value, message=fields_of(r.message)
                )
                for r in results
            )
        )

    @rpc
    def ListExecutions(self, request: pb.ListExecutionsRequest) -> pb.ListExecutionsResponse:
        executions = list_executions(self._ledger, request.run_id, request.test_run_id, request.offset)
        return pb.ListExecutionsResponse(executions=fields_of(executions))
