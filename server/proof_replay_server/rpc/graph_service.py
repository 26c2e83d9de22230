from proof_replay_server.app.context import Context
from proof_replay_server.app.scan import scan
from proof_replay_server.rpc.errors import rpc
from proof_replay_stubs import graph_pb2 as pb
from proof_replay_stubs.graph_pb2_grpc import GraphServicer


class GraphService(GraphServicer):
    def __init__(self, context: Context) -> None:
        self._context = context

    @rpc
    def Scan(self, request: pb.ScanRequest) -> pb.ScanResponse:
        return pb.ScanResponse(**scan(self._context, write_config=request.write_default_config)._asdict())
