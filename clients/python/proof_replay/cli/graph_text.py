"""Parts of the graph, a line for each node or edge."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from proof_replay.cli.output import styled
from proof_replay.graph_types import Edge, Node, Subgraph
from proof_replay.wording import one_line


def node_lines(found: Subgraph) -> Iterator[str]:
    return (f"{node.kind:<8}  {_name(node)}  {_place(node.file, node.line)}" for node in found.nodes)


def detail_lines(found: Subgraph) -> Iterator[str]:
    for node, heading in zip(found.nodes, node_lines(found), strict=True):
        yield heading
        details = {
            "id": [node.id],
            "form": [node.form, *node.modifiers],
            "parameters": node.parameters,
            "returns": [node.return_type],
            "fields": node.fields,
            "frameworks": node.frameworks,
            "package manager": [node.package_manager],
            "entry files": node.entry_files,
            "problem": [node.problem],
        }
        yield from (f"  {name}: {one_line(', '.join(filter(None, own)))}" for name, own in details.items() if any(own))
        for seen in node.observed:
            counts = (
                zip(seen.test_files, seen.calls_by_file, strict=True)
                if seen.test_files
                else [("a command", seen.count)]
            )
            for under, count in counts:
                calls = _counted(count, "call") if count else "ran"
                yield f"  observed: {calls}, under {one_line(under)}{' (stale)' if seen.stale else ''}"
        if node.never_ran:
            yield "  observed: it never ran in a recorded test"


def edge_lines(found: Subgraph) -> Iterator[str]:
    nodes = {node.id: node for node in found.nodes}
    for edge in found.edges:
        source = nodes[edge.source]
        yield f"{_place(source.file, edge.line or source.line)}  {_name(source)} {_step(edge, nodes[edge.target])}"


def route_lines(found: Subgraph) -> Iterator[str]:
    nodes = {node.id: node for node in found.nodes}
    outgoing: defaultdict[str, list[Edge]] = defaultdict(list)
    for edge in found.edges:
        outgoing[edge.source].append(edge)
    routes = sorted((node for node in found.nodes if node.kind == "route"), key=_route_kind)
    for route in routes:
        yield f"{styled(_name(route), bold=True)}  {_place(route.file, route.line)}"
        if route.role:
            yield f"  {one_line(route.role)}"
        seen = {route.id}
        pending = [(1, edge) for edge in reversed(outgoing[route.id])]
        while pending:
            depth, edge = pending.pop()
            yield "  " * depth + _step(edge, nodes[edge.target])
            if edge.target not in seen:
                seen.add(edge.target)
                pending += ((depth + 1, inner) for inner in reversed(outgoing[edge.target]))
    if routes:
        yield ", ".join(_counted(count, kind) for kind, count in Counter(map(_route_kind, routes)).items())


def _route_kind(route: Node) -> str:
    return {"USE": "mount", "PAGE": "page"}.get(route.label.partition(" ")[0], "endpoint")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _step(edge: Edge, target: Node) -> str:
    arguments = f"({one_line(', '.join(edge.arguments), 60)})" if edge.kind == "calls" else ""
    doubt = "" if edge.confidence == "high" else styled(f"  [{edge.confidence}: {edge.reason}]", dim=True)
    return f"{edge.kind} {_name(target)}{arguments}  {_place(target.file, target.line)}{doubt}"


def _name(node: Node) -> str:
    if node.label == "(anonymous)" and node.role:
        return one_line(f"({node.role}{f' in {node.within}' if node.within else ''})", 100)
    return one_line(node.qualified_name or node.label, 100)


def _place(file: str, line: int) -> str:
    return styled(one_line(f"{file}:{line}"), "cyan")
