"""Questions to the graph."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from proof_replay_server.graph.projects import dependency_edges
from proof_replay_server.graph.resolve.linking import Link
from proof_replay_server.graph.view import View
from proof_replay_server.model.errors import NotFound
from proof_replay_server.model.graph import Node, Subgraph

EDGE_KINDS = ("contains", "imports", "calls", "handles", "requests", "uses-data", "depends-on")
_CONTROL = ("calls", "handles", "requests")
_DOWNSTREAM = ("handles", "calls", "uses-data")
MOST_NODES = 2000
_PAGE_ITEMS = 10_000


def export_page(view: View, after: str) -> tuple[Subgraph, str]:
    """With the `after` of the next page, which is empty at the end."""
    page = Subgraph([], []) if after else Subgraph(view.projects(), dependency_edges(view.graph))
    for path in sorted(path for path in view.graph.files if path > after):
        page.nodes.extend((*view.nodes_in(path).values(), *view.routes_in(path), *view.middleware_in(path)))
        page.edges.extend(view.edges_in(path))
        if len(page.nodes) + len(page.edges) >= _PAGE_ITEMS:
            return page, path
    return page, ""


def search(view: View, text: str, kinds: Sequence[str]) -> list[Node]:
    """Whole names come first, then those that begin with the text. It stops at one more than the most nodes."""
    wanted = text.strip().casefold()
    files = view.graph.files
    likely = sorted(path for path, summary in files.items() if wanted in summary.names or wanted in path.casefold())
    likely.sort(key=lambda path: not _has_name(files[path].names, wanted))
    candidates = chain(
        view.projects(), _routing(view), (node for path in likely for node in view.nodes_in(path).values())
    )
    matching = (
        n for n in candidates if wanted in (n.qualified_name or n.label).casefold() and (not kinds or n.kind in kinds)
    )
    found = list(islice(matching, MOST_NODES + 1))
    found.sort(key=lambda node: (node.label.casefold() != wanted, not node.label.casefold().startswith(wanted)))
    return found


def find_nodes(view: View, target: str) -> list[Node]:
    """`target` is an id, a path, `PATH:LINE`, `PATH:NAME`, a name, or a route's label."""
    files = view.graph.files
    path, _, within = target.removeprefix("./").rpartition(":")
    if node := view.node(target):
        return [node]
    if target.removeprefix("./") in files:
        return list(view.nodes_in(target.removeprefix("./")).values())[:1]
    if path in files and within.isdecimal() and len(within) < 10:
        around = [node for node in view.nodes_in(path).values() if node.line <= int(within) <= node.end_line]
        return around[-1:] or _none(target)
    name = within if path in files else target
    paths = [path] if path in files else sorted(p for p in files if _has_name(files[p].names, name.casefold()))
    found = [node for p in paths for node in view.nodes_in(p).values() if name in (node.label, node.qualified_name)]
    found = found or [node for node in _routing(view) if node.label == target]
    return found or [node for node in view.projects() if node.label == target] or _none(target)


def callers(view: View, target: str) -> Subgraph:
    starts = find_nodes(view, target)
    # Whoever makes an instance calls the constructor.
    classes = {(node.file, f"{node.label}.constructor") for node in starts if node.kind == "class"}
    starts += (n for file, name in sorted(classes) for n in view.nodes_in(file).values() if n.qualified_name == name)
    kinds = ("uses-data",) if all(node.kind == "data" for node in starts) else (*_CONTROL, "imports")
    return walk(view, starts, kinds, "in", 1)


def callees(view: View, target: str) -> Subgraph:
    """With those of the callbacks inside it."""
    starts = find_nodes(view, target)
    return walk(view, [*starts, *(n for start in starts for n in _callbacks(view, start))], _CONTROL, "out", 1)


def routes(view: View, text: str, *, downstream: bool) -> Subgraph:
    found = [
        n
        for path in view.graph.routes().by_file
        for n in view.routes_in(path)
        if text.strip().casefold() in n.label.casefold()
    ]
    if downstream:
        return walk(view, found, _DOWNSTREAM, "out", MOST_NODES, with_callbacks=True)
    return walk(view, found, ("handles",), "out", 1, most_nodes=len(found) * 10 + MOST_NODES)


def downstream_of(view: View, target: str, most_nodes: int) -> Subgraph:
    starts = find_nodes(view, target)
    return walk(view, starts, _DOWNSTREAM, "out", MOST_NODES, most_nodes=most_nodes, with_callbacks=True)


def walk(
    view: View,
    starts: Sequence[Node],
    kinds: Sequence[str],
    direction: str,
    depth: int,
    *,
    most_nodes: int = MOST_NODES,
    with_callbacks: bool = False,
) -> Subgraph:
    """Breadth first. `direction` is in, out or both."""
    nodes = {node.id: node for node in starts}
    links: dict[Link, None] = {}
    frontier = list(nodes.values())
    for _ in range(depth):
        reached = []
        view.look_into(node for node in frontier if direction != "out" and node.kind != "project")
        for node in frontier:
            found = [
                *(view.outgoing(node, kinds) if direction != "in" else ()),
                *(view.incoming(node, kinds) if direction != "out" else ()),
            ]
            if with_callbacks and node.kind == "function":
                inner = {callback.id for callback in _callbacks(view, node)}
                found += (link for link in view.outgoing(node, ("contains",)) if link.target in inner)
            for link in found:
                other = link.target if link.source == node.id else link.source
                if other not in nodes:
                    if len(nodes) >= most_nodes:
                        return Subgraph(list(nodes.values()), list(map(view.edge, links)), True)
                    if (neighbour := view.node(other)) is None:
                        continue
                    nodes[other] = neighbour
                    reached.append(neighbour)
                links[link] = None
        if not (frontier := reached):
            break
    return Subgraph(list(nodes.values()), list(map(view.edge, links)))


def _callbacks(view: View, outer: Node) -> list[Node]:
    """The anonymous functions in a function or test, and those that it passes to calls, however deep."""
    if outer.kind not in ("function", "test"):
        return []
    inside = {outer.id}
    for node in view.graph.index.outline(outer.file, view.graph.tree[outer.file]).nodes:
        if node.parent in inside and node.role:
            inside.add(node.id)
    return [node for node in view.nodes_in(outer.file).values() if node.id in inside and node.id != outer.id]


def _routing(view: View) -> Iterator[Node]:
    for path in view.graph.routes().by_file:
        yield from (*view.routes_in(path), *view.middleware_in(path))


def _has_name(names: str, name: str) -> bool:
    return name in names and (f"\n{name}\n" in f"\n{names}\n" or f".{name}\n" in f"{names}\n")


def _none(target: str) -> list[Node]:
    raise NotFound(f"the graph has no node {target[:200]!r}: try `proof-replay graph search`")
