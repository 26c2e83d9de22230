from msgspec import to_builtins

from proof_replay_server.app.history.list_alarms import list_alarms
from proof_replay_server.app.history.list_runs import list_runs
from proof_replay_server.app.history.list_sessions import SessionReader
from proof_replay_server.app.hooks.attachment import attach, detach
from proof_replay_server.app.hooks.journal import Journals
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.rpc.errors import rpc
from proof_replay_server.rpc.messages import fields_of
from proof_replay_stubs import sessions_pb2 as pb
from proof_replay_stubs.sessions_pb2_grpc import SessionsServicer


class SessionsService(SessionsServicer):
    def __init__(self, ledger: Ledger, journals: Journals, reader: SessionReader) -> None:
        self._ledger = ledger
        self._journals = journals
        self._reader = reader

    @rpc
    def ListSessions(self, request: pb.ListSessionsRequest) -> pb.ListSessionsResponse:
        sessions, after_seq = self._reader.page(request.after_seq)
        return pb.ListSessionsResponse(sessions=to_builtins(sessions), after_seq=after_seq)

    @rpc
    def GetSession(self, request: pb.GetSessionRequest) -> pb.GetSessionResponse:
        session = self._reader.get(request.session_id, request.brief_for_run_id)
        for cycle in session.cycles if request.brief_for_run_id and not request.with_steps else ():
            cycle.steps = []
        # A session has thousands of parts and no enum, and msgspec converts it many times faster than `fields_of`.
        return pb.GetSessionResponse(session=to_builtins(session))

    @rpc
    def ListRuns(self, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
        runs = list_runs(self._ledger, request.before_seq, request.search, imported=request.imported)
        return pb.ListRunsResponse(runs=fields_of(runs))

    @rpc
    def ListAlarms(self, request: pb.ListAlarmsRequest) -> pb.ListAlarmsResponse:
        return pb.ListAlarmsResponse(alarms=fields_of(list_alarms(self._ledger)))

    @rpc
    def Attach(self, request: pb.AttachRequest) -> pb.AttachResponse:
        run_id = attach(self._journals, request.provider, request.external_session_id, request.prompt)
        return pb.AttachResponse(run_id=run_id)

    @rpc
    def Detach(self, request: pb.DetachRequest) -> pb.DetachResponse:
        return pb.DetachResponse(session_ids=detach(self._journals, request.provider, request.external_session_id))
