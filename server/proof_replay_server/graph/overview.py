"""Small parts of the graph that give an idea of the whole."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice, zip_longest
from typing import TypeVar

from proof_replay_server.graph.node_ids import file_node_id, project_node_id
from proof_replay_server.graph.projects import dependency_edges
from proof_replay_server.graph.queries import EDGE_KINDS, find_nodes
from proof_replay_server.graph.view import View
from proof_replay_server.model.graph import Edge, Node, Subgraph

T = TypeVar("T")

_MOST_PROJECTS = 200
_MOST_FILES = 8
_FILES_SEARCHED = 200
_MOST_OF_KIND = {"function": 10, "route": 5, "data": 5}


def projects_map(view: View) -> Subgraph:
    projects = view.projects()
    shown = {node.id: node for node in projects[:_MOST_PROJECTS]}
    edges = [edge for edge in dependency_edges(view.graph) if edge.source in shown and edge.target in shown]
    return Subgraph(list(shown.values()), edges, len(projects) > len(shown))


def project_map(view: View, project_id: str) -> Subgraph:
    """A few of each kind of node, from as many folders and files as can be."""
    project, graph = find_nodes(view, project_id)[0], view.graph
    by_folder = defaultdict(list)
    for path in sorted(
        graph.files, key=lambda path: (bool(graph.files[path].tests), -graph.files[path].functions, path)
    ):
        if project_node_id(graph.manifests.package_of(path)) == project.id:
            by_folder[posixpath.dirname(path)].append(path)
    ranked = _in_turn(by_folder.values())
    own = set(ranked)
    files = list(dict.fromkeys([*(path for path in project.entry_files if path in own), *ranked]))
    candidates = {
        "function": (_named(view, path, "function") for path in files[:_MOST_FILES]),
        "route": (view.routes_in(path) for path in graph.routes().by_file if path in own),
        "data": (_named(view, path, "data") for path in files[:_FILES_SEARCHED]),
    }
    found = {kind: _in_turn(islice(filter(None, lists), _MOST_FILES)) for kind, lists in candidates.items()}
    inner = [node for kind, nodes in found.items() for node in nodes[: _MOST_OF_KIND[kind]]]
    paths = dict.fromkeys([*files[:_MOST_FILES], *(node.file for node in inner)])
    nodes = {node.id: node for node in (*(view.nodes_in(path)[file_node_id(path)] for path in paths), *inner)}
    links = (link for node in nodes.values() for link in view.outgoing(node, EDGE_KINDS[1:]) if link.target in nodes)
    edges = [
        *(Edge(project.id, file_node_id(path), "contains") for path in paths),
        *(Edge(file_node_id(node.file), node.id, "contains") for node in inner),
        *map(view.edge, links),
    ]
    is_partial = len(paths) < len(files) or len(inner) < sum(map(len, found.values()))
    return Subgraph([project, *nodes.values()], edges, is_partial)


def _named(view: View, path: str, kind: str) -> list[Node]:
    nodes = (node for node in view.nodes_in(path).values() if node.kind == kind and not node.label.startswith("("))
    return sorted(nodes, key=lambda node: node.line - node.end_line)


def _in_turn(lists: Iterable[list[T]]) -> list[T]:
    return list(filter(None, chain.from_iterable(zip_longest(*lists))))
