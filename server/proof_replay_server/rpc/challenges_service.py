from collections.abc import Iterator
from itertools import chain

from proof_replay_server.app.challenge.advance import Order, advance
from proof_replay_server.app.challenge.begin import begin_challenge
from proof_replay_server.app.challenge.subject import Subjects
from proof_replay_server.app.challenge.submit import submit_trial
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.app.verdicts.comparer import Comparer
from proof_replay_server.evidence.source_probes import Report
from proof_replay_server.model.errors import BadInput
from proof_replay_server.rpc.errors import rpc
from proof_replay_server.rpc.messages import fields_of
from proof_replay_server.workspace.spool import Ending
from proof_replay_stubs import challenge_pb2 as pb
from proof_replay_stubs.challenge_pb2_grpc import ChallengesServicer


class ChallengesService(ChallengesServicer):
    def __init__(self, ledger: Ledger, workspace: WorkspaceFiles, comparer: Comparer, subjects: Subjects) -> None:
        self._ledger = ledger
        self._workspace = workspace
        self._comparer = comparer
        self._subjects = subjects

    @rpc
    def BeginChallenge(self, request: pb.BeginChallengeRequest) -> pb.BeginChallengeResponse:
        begun = begin_challenge(
            self._ledger,
            self._comparer,
            request.run_id,
            request.command,
            request.cwd,
            mutate=request.mutate,
            measure=request.measure,
        )
        return pb.BeginChallengeResponse(**begun._asdict())

    @rpc
    def Advance(self, request: pb.AdvanceRequest) -> pb.AdvanceResponse:
        found = advance(
            self._ledger,
            self._subjects,
            request.challenge_id,
            is_out_of_time=request.is_out_of_time,
            can_overlap=request.can_overlap,
        )
        if isinstance(found, Order):
            return pb.AdvanceResponse(trial=pb.Trial(**found._asdict()))
        return pb.AdvanceResponse(result=fields_of(found))

    @rpc
    def SubmitTrial(self, parts: Iterator[pb.SubmitTrialRequest]) -> pb.SubmitTrialResponse:
        first = next(parts, None)
        if first is None or not first.HasField("header"):
            raise BadInput("a trial must begin with its header")
        header = first.header
        ending = Ending(header.exit_code) if header.HasField("exit_code") else Ending(None, "it was stopped")
        reports, following = [], next(parts, None)
        while following and following.HasField("report"):
            reports.append(Report(*(getattr(following.report, name) for name in Report._fields)))
            following = next(parts, None)
        chunks = ((part.chunk.name, part.chunk.data) for part in chain([following] if following else [], parts))
        submit_trial(
            self._ledger,
            self._workspace,
            header.trial_id,
            ending,
            chunks,
            seconds=header.seconds,
            timed_out=header.timed_out,
            rewritten=header.rewritten,
            reports=reports,
            started_early=header.started_early,
        )
        return pb.SubmitTrialResponse()
