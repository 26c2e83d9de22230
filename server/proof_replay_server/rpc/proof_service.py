from msgspec import to_builtins

from proof_replay_server.app.hooks.journal import Journals
from proof_replay_server.app.hooks.proof_draft import drafted_proof
from proof_replay_server.app.runs.start_from_base import start_from_base
from proof_replay_server.app.runs.start_run import start_run
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.app.state.observations import Observations
from proof_replay_server.app.verdicts.advice import Adviser
from proof_replay_server.app.verdicts.comparer import Comparer
from proof_replay_server.app.verdicts.current import current_verdict, finish_run
from proof_replay_server.app.verdicts.file_text import file_text
from proof_replay_server.app.verdicts.marks import current_marks
from proof_replay_server.app.verdicts.report import build_report
from proof_replay_server.app.verdicts.review import Reviewer
from proof_replay_server.rpc.errors import rpc
from proof_replay_server.rpc.messages import fields_of
from proof_replay_stubs import proof_pb2 as pb
from proof_replay_stubs.proof_pb2_grpc import ProofServicer


class ProofService(ProofServicer):
    def __init__(
        self,
        ledger: Ledger,
        workspace: WorkspaceFiles,
        observations: Observations,
        comparer: Comparer,
        adviser: Adviser,
        journals: Journals,
    ) -> None:
        self._ledger = ledger
        self._workspace = workspace
        self._observations = observations
        self._comparer = comparer
        self._adviser = adviser
        self._journals = journals
        self._reviewer = Reviewer(ledger, workspace, comparer, adviser)

    @rpc
    def StartRun(self, request: pb.StartRunRequest) -> pb.StartRunResponse:
        run_id, warnings = start_run(self._ledger, self._workspace, request.prompt)
        return pb.StartRunResponse(run_id=run_id, warnings=warnings)

    @rpc
    def Evaluate(self, request: pb.EvaluateRequest) -> pb.EvaluateResponse:
        return pb.EvaluateResponse(verdict=fields_of(current_verdict(self._comparer, self._adviser, request.run_id)))

    @rpc
    def FinishRun(self, request: pb.FinishRunRequest) -> pb.FinishRunResponse:
        verdict = finish_run(
            self._ledger,
            self._comparer,
            self._adviser,
            request.run_id,
            request.accept_unmeasured if request.HasField("accept_unmeasured") else None,
            request.accept_test_changes if request.HasField("accept_test_changes") else None,
        )
        return pb.FinishRunResponse(verdict=fields_of(verdict))

    @rpc
    def StartRunFromBase(self, request: pb.StartRunFromBaseRequest) -> pb.StartRunFromBaseResponse:
        run_id, warnings = start_from_base(
            self._ledger,
            self._workspace,
            request.prompt,
            request.base_ref,
            needs_reproduction=not request.waive_reproduction,
            finds_kind=request.find_kind,
        )
        return pb.StartRunFromBaseResponse(run_id=run_id, warnings=warnings)

    @rpc
    def GetReport(self, request: pb.GetReportRequest) -> pb.GetReportResponse:
        report = build_report(
            self._comparer, self._adviser, request.run_id, with_prompts=request.with_prompts, at_seq=request.at_seq
        )
        return pb.GetReportResponse(report=fields_of(report))

    @rpc
    def GetReview(self, request: pb.GetReviewRequest) -> pb.GetReviewResponse:
        review = self._reviewer.review(
            request.run_id, request.at_seq, on_files_now=request.on_files_now, as_draft=request.as_draft
        )
        return pb.GetReviewResponse(review=fields_of(review))

    @rpc
    def GetFileText(self, request: pb.GetFileTextRequest) -> pb.GetFileTextResponse:
        text = file_text(self._workspace.sources.read_blob, request.old_hash, request.new_hash)
        # It is masked already, and masking it anew by line could move the columns that it gives.
        return pb.GetFileTextResponse(text=to_builtins(text))

    @rpc
    def GetMarks(self, request: pb.GetMarksRequest) -> pb.GetMarksResponse:
        return pb.GetMarksResponse(
            **fields_of(current_marks(self._comparer, self._adviser, self._observations, request.run_id))
        )

    @rpc
    def DraftProof(self, request: pb.DraftProofRequest) -> pb.DraftProofResponse:
        return pb.DraftProofResponse(markdown=fields_of(drafted_proof(self._comparer, self._journals, request.run_id)))
