"""The graph's nodes and edges in the form that clients get. A view lasts for one query."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache

from proof_replay_server.graph.extract.arguments import CallArguments
from proof_replay_server.graph.node_ids import file_node_id, project_node_id
from proof_replay_server.graph.nodes import code_nodes, middleware_nodes, route_node
from proof_replay_server.graph.projects import dependency_edges, project_folders, project_node
from proof_replay_server.graph.resolve.code_graph import CodeGraph
from proof_replay_server.graph.resolve.linking import Link
from proof_replay_server.model.graph import Edge, Node, Observation
from proof_replay_server.model.outline import CodeNode


class View:
    def __init__(
        self,
        graph: CodeGraph,
        observed: Callable[[str], Mapping[str, tuple[Observation, ...]]],
        is_counted: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """Both take a path. They give the observations of its nodes, and whether those are all that ran."""
        self.graph = graph
        self._observed = observed
        self._is_counted = is_counted
        self.nodes_in = cache(self._nodes_in)
        self._routing_in = cache(lambda path: {n.id: n for n in (*self.routes_in(path), *self.middleware_in(path))})
        self._arguments_in = lru_cache(maxsize=16)(self._parse)
        self._links_from = cache(lambda path: list(graph.links_from(path)))
        self._links_into: dict[str, list[Link]] = {}

    def projects(self) -> list[Node]:
        return [project_node(self.graph, folder) for folder in project_folders(self.graph)]

    def node(self, node_id: str) -> Node | None:
        if node_id.startswith("project:"):
            return next(
                (project_node(self.graph, f) for f in project_folders(self.graph) if project_node_id(f) == node_id),
                None,
            )
        path = self.graph.file_of(node_id)
        if path and node_id.startswith(("route:", "middleware:")):
            return self._routing_in(path).get(node_id)
        return self.nodes_in(path).get(node_id) if path else None

    def routes_in(self, path: str) -> list[Node]:
        found = []
        for route in self.graph.routes_in(path):
            # A route that is named by its file stands where its handler does.
            handler = self.nodes_in(path).get(route.handlers[0]) if route.handlers and not route.line else None
            found.append(route_node(route, route.line or (handler.line if handler else 1)))
        return found

    def middleware_in(self, path: str) -> list[Node]:
        return middleware_nodes(self.graph.routes_in(path))

    def edges_in(self, path: str) -> Iterator[Edge]:
        """All that begin in a file, and the one that leads to it from its project."""
        yield from self._containment(path)
        yield from map(self.edge, self._links_from(path))

    def outgoing(self, node: Node, kinds: Iterable[str]) -> list[Link]:
        if node.kind == "project":
            files = (
                path for path in self.graph.files if project_node_id(self.graph.manifests.package_of(path)) == node.id
            )
            contained = (
                [Edge(node.id, file_node_id(path), "contains") for path in sorted(files)] if "contains" in kinds else []
            )
            links = list(map(_as_link, (*dependency_edges(self.graph), *contained)))
        else:
            links = [
                *self._links_from(node.file),
                *map(_as_link, self._containment(node.file) if "contains" in kinds else ()),
            ]
        return [link for link in links if link.source == node.id and link.kind in kinds]

    def look_into(self, nodes: Iterable[Node]) -> None:
        """Finds the edges into many nodes in one search, where `incoming` would make one for each."""
        found: dict[str, list[Link]] = {node.id: [] for node in nodes if node.id not in self._links_into}
        for link in self.graph.links_into(found) if found else ():
            found[link.target].append(link)
        self._links_into |= found

    def incoming(self, node: Node, kinds: Iterable[str]) -> list[Link]:
        if node.kind == "project":
            links = list(map(_as_link, dependency_edges(self.graph)))
        else:
            self.look_into([node])
            links = [
                *self._links_into[node.id],
                *map(_as_link, self._containment(node.file) if "contains" in kinds else ()),
            ]
        return [link for link in links if link.target == node.id and link.kind in kinds]

    def edge(self, link: Link) -> Edge:
        path = self.graph.file_of(link.source) if link.end_byte else None
        arguments = self._arguments_in(path).ending_at(link.end_byte) if path else ()
        return Edge(link.source, link.target, link.kind, link.line, link.confidence, link.reason, arguments)

    def _nodes_in(self, path: str) -> dict[str, Node]:
        """But for its routes and middleware."""
        nodes = code_nodes(self.graph, path, self._outline(path), self._observed(path), self._is_counted(path))
        return {node.id: node for node in nodes}

    def _outline(self, path: str) -> list[CodeNode]:
        outline = self.graph.index.outline(path, self.graph.tree[path])
        return sorted((*outline.types, *outline.nodes), key=lambda node: node.line)

    def _containment(self, path: str) -> Iterator[Edge]:
        file_id = file_node_id(path)
        yield Edge(project_node_id(self.graph.manifests.package_of(path)), file_id, "contains")
        yield from (Edge(node.parent or file_id, node.id, "contains", node.line) for node in self._outline(path))
        yield from (Edge(file_id, node.id, "contains", node.line) for node in self._routing_in(path).values())

    def _parse(self, path: str) -> CallArguments:
        return CallArguments(path, self.graph.read_blob(self.graph.tree[path]) or b"")


def _as_link(edge: Edge) -> Link:
    return Link(edge.source, edge.target, edge.kind, edge.line, edge.confidence, edge.reason)
