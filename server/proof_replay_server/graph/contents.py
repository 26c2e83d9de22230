"""What a project, a folder or a file holds, and the way down to any node."""

import posixpath
from collections import Counter, defaultdict

from proof_replay_server.graph.node_ids import file_node_id, folder_node_id, project_node_id
from proof_replay_server.graph.nodes import file_node
from proof_replay_server.graph.projects import dependency_edges, project_folders, project_node
from proof_replay_server.graph.resolve.manifests import folders_above
from proof_replay_server.graph.view import View
from proof_replay_server.model.graph import Contents, Edge, Node, Subgraph

# Reading the imports of more files than this would keep a picture waiting.
_MOST_FILES_WITH_IMPORTS = 1500
# How many folders and files one picture shows well.
_ROOM = 14


def contents(view: View, node_id: str, *, with_edges: bool) -> Contents:
    """With no id, the projects. A file may also be given as `./` and its path."""
    graph = view.graph
    if not node_id:
        counts = Counter(map(graph.manifests.package_of, graph.files))
        by_id = {project_node_id(folder): counts[folder] for folder in project_folders(graph)}
        return Contents(Subgraph(view.projects(), dependency_edges(graph) if with_edges else []), [], by_id)
    if node_id.startswith(("project:", "folder:")):
        folder = _folder_with(view, node_id)
        return Contents(Subgraph(), []) if folder is None else _of_folder(view, folder, with_edges)
    node = view.node(file_node_id(node_id[2:]) if node_id.startswith("./") else node_id)
    if node is None:
        return Contents(Subgraph(), [])
    file, *inner = view.nodes_in(node.file).values()
    trail = [*_trail(view, posixpath.dirname(node.file)), file]
    if node.kind != "file":
        return Contents(Subgraph(), [*trail, node])
    inner += (*view.routes_in(node.file), *view.middleware_in(node.file))
    ids = {own.id for own in inner}
    edges = view.edges_in(node.file) if with_edges else ()
    between = [edge for edge in edges if edge.kind != "contains" and edge.source in ids and edge.target in ids]
    return Contents(Subgraph(inner, between), trail)


def _folder_with(view: View, node_id: str) -> str | None:
    if node_id.startswith("project:"):
        found = (folder for folder in project_folders(view.graph) if project_node_id(folder) == node_id)
    else:
        folders = {above for own in set(map(posixpath.dirname, view.graph.files)) for above in folders_above(own)}
        found = (folder for folder in folders if folder_node_id(folder) == node_id)
    return next(found, None)


def _of_folder(view: View, folder: str, with_edges: bool) -> Contents:
    graph = view.graph
    package_of, prefix = graph.manifests.package_of, f"{folder}/" if folder else ""
    package = package_of(f"{prefix}package.json")
    paths = sorted(path for path in graph.files if path.startswith(prefix) and package_of(path) == package)
    nodes, counts = [], {}
    holder_of: dict[str, str] = {}
    for own in _groups(paths):
        if len(own) == 1:
            node = file_node(own[0], graph.files[own[0]])
        else:
            node = _folder_node(inside := _common_folder(own), inside[len(prefix) :])
            counts[node.id] = len(own)
        nodes.append(node)
        holder_of |= dict.fromkeys(own, node.id)
    is_too_large = with_edges and len(paths) > _MOST_FILES_WITH_IMPORTS
    edges = _imports_between(view, holder_of) if with_edges and not is_too_large else []
    return Contents(Subgraph(nodes, edges, is_too_large), _trail(view, folder), counts)


def _groups(paths: list[str]) -> list[list[str]]:
    """The files of each box. The largest folder is taken apart while there is room, since `src` alone says nothing."""
    groups = _split(paths) if paths else []
    while groups and len(largest := max(groups, key=len)) > 1:
        if len(groups) - 1 + len(parts := _split(largest)) > _ROOM:
            break
        groups.remove(largest)
        groups += parts
    return sorted(groups)


def _split(paths: list[str]) -> list[list[str]]:
    start = len(common) + 1 if (common := _common_folder(paths)) else 0
    groups = defaultdict(list)
    for path in paths:
        groups[path[start:].partition("/")[0]].append(path)
    return list(groups.values())


def _imports_between(view: View, holder_of: dict[str, str]) -> list[Edge]:
    """`holder_of` gives the id of the folder or file that each path counts for."""
    found = defaultdict(list)
    for path, holder in holder_of.items():
        for target in dict.fromkeys(resolution.path or "" for resolution, _ in view.graph.imports(path)):
            if holder_of.get(target, holder) != holder:
                found[holder, holder_of[target]].append(f"{path} imports {target}")
    return [
        Edge(*ends, "imports", reason=own[0] if len(own) == 1 else f"{len(own)} imports, such as: {own[0]}")
        for ends, own in found.items()
    ]


def _trail(view: View, folder: str) -> list[Node]:
    package = view.graph.manifests.package_of(posixpath.join(folder, "package.json"))
    inside = sorted((own for own in folders_above(folder) if len(own) > len(package)), key=len)
    return [project_node(view.graph, package), *(_folder_node(own, posixpath.basename(own)) for own in inside)]


def _folder_node(folder: str, label: str) -> Node:
    return Node(id=folder_node_id(folder), kind="folder", label=label, file=folder)


def _common_folder(paths: list[str]) -> str:
    """The paths are sorted, so the first and the last share no more than all do."""
    return posixpath.commonpath([posixpath.dirname(paths[0]), posixpath.dirname(paths[-1])])
