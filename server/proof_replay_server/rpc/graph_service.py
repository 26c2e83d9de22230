from contextlib import AbstractContextManager

from proof_replay_server.app.graph.queries import affected_tests, current_view
from proof_replay_server.app.graph.scan import scan
from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.live_index import LiveIndex
from proof_replay_server.app.state.observations import Observations
from proof_replay_server.graph import queries
from proof_replay_server.graph.contents import contents
from proof_replay_server.graph.overview import project_map, projects_map
from proof_replay_server.graph.view import View
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.graph import Subgraph
from proof_replay_server.rpc.errors import rpc
from proof_replay_server.rpc.messages import fields_of
from proof_replay_stubs import graph_pb2 as pb
from proof_replay_stubs.graph_pb2_grpc import GraphServicer


class GraphService(GraphServicer):
    def __init__(
        self, workspace: WorkspaceFiles, ingester: Ingester, live: LiveIndex, observations: Observations
    ) -> None:
        self._workspace = workspace
        self._ingester = ingester
        self._live = live
        self._observations = observations

    @rpc
    def Scan(self, request: pb.ScanRequest) -> pb.ScanResponse:
        return pb.ScanResponse(**scan(self._workspace, self._live, write_config=request.write_default_config)._asdict())

    @rpc
    def Export(self, request: pb.ExportRequest) -> pb.ExportResponse:
        with self._view() as view:
            page, token = queries.export_page(view, request.page_token)
        return pb.ExportResponse(graph=fields_of(page), next_page_token=token)

    @rpc
    def Search(self, request: pb.SearchRequest) -> pb.SearchResponse:
        with self._view() as view:
            found = queries.search(view, request.text, request.kinds)
        limit = _bounded(request.limit, 50)
        return pb.SearchResponse(graph=fields_of(Subgraph(found[:limit], [], len(found) > limit)), total=len(found))

    @rpc
    def GetNodes(self, request: pb.GetNodesRequest) -> pb.GetNodesResponse:
        with self._view() as view:
            named = queries.find_nodes(view, request.target) if request.target or not request.ids else []
            nodes = [*named, *filter(None, map(view.node, request.ids[: queries.MOST_NODES]))]
        return pb.GetNodesResponse(graph=fields_of(Subgraph(nodes)))

    @rpc
    def GetMap(self, request: pb.GetMapRequest) -> pb.GetMapResponse:
        with self._view() as view:
            found = project_map(view, request.project_id) if request.project_id else projects_map(view)
        return pb.GetMapResponse(graph=fields_of(found))

    @rpc
    def GetContents(self, request: pb.GetContentsRequest) -> pb.GetContentsResponse:
        with self._view() as view:
            found = contents(view, request.target, with_edges=not request.without_edges)
        return pb.GetContentsResponse(**fields_of(found))

    @rpc
    def GetDownstream(self, request: pb.GetDownstreamRequest) -> pb.GetDownstreamResponse:
        with self._view() as view:
            found = queries.downstream_of(view, request.target, _bounded(request.limit, queries.MOST_NODES))
        return pb.GetDownstreamResponse(graph=fields_of(found))

    @rpc
    def ListCallers(self, request: pb.ListCallersRequest) -> pb.ListCallersResponse:
        with self._view() as view:
            return pb.ListCallersResponse(graph=fields_of(queries.callers(view, request.target)))

    @rpc
    def ListCallees(self, request: pb.ListCalleesRequest) -> pb.ListCalleesResponse:
        with self._view() as view:
            return pb.ListCalleesResponse(graph=fields_of(queries.callees(view, request.target)))

    @rpc
    def ListRoutes(self, request: pb.ListRoutesRequest) -> pb.ListRoutesResponse:
        with self._view() as view:
            found = queries.routes(view, request.text, downstream=request.downstream)
        return pb.ListRoutesResponse(graph=fields_of(found))

    @rpc
    def GetNeighbourhood(self, request: pb.GetNeighbourhoodRequest) -> pb.GetNeighbourhoodResponse:
        direction, kinds = request.direction or "both", request.edge_kinds or queries.EDGE_KINDS
        if direction not in ("in", "out", "both") or not set(kinds) <= set(queries.EDGE_KINDS):
            raise BadInput(f"the direction is in, out or both, and the edge kinds are {', '.join(queries.EDGE_KINDS)}")
        depth, limit = _bounded(request.depth, 1), _bounded(request.limit, queries.MOST_NODES)
        with self._view() as view:
            starts = queries.find_nodes(view, request.target)
            found = queries.walk(view, starts, kinds, direction, depth, most_nodes=limit)
        return pb.GetNeighbourhoodResponse(graph=fields_of(found))

    @rpc
    def ListAffectedTests(self, request: pb.ListAffectedTestsRequest) -> pb.ListAffectedTestsResponse:
        return pb.ListAffectedTestsResponse(
            tests=fields_of(affected_tests(self._ingester, self._live, self._observations, request.files))
        )

    def _view(self) -> AbstractContextManager[View]:
        return current_view(self._ingester, self._live, self._observations)


def _bounded(given: int, default: int) -> int:
    return min(given, queries.MOST_NODES) if given > 0 else default
