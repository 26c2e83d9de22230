"""One file's nodes in the form that clients get."""

from collections.abc import Iterator, Mapping

from proof_replay_server.graph.extract.outline import ANONYMOUS
from proof_replay_server.graph.facts import Summary
from proof_replay_server.graph.node_ids import file_node_id
from proof_replay_server.graph.resolve.code_graph import CodeGraph
from proof_replay_server.graph.resolve.route_sites import MOUNT
from proof_replay_server.graph.resolve.routes import Route
from proof_replay_server.model.graph import Node, Observation
from proof_replay_server.model.outline import CodeNode


def file_node(path: str, summary: Summary) -> Node:
    return Node(
        id=file_node_id(path),
        kind="file",
        label=path,
        file=path,
        end_line=summary.lines,
        problem=summary.problem,
        in_test_file=summary.tests > 0,
    )


def code_nodes(
    graph: CodeGraph,
    path: str,
    outline: list[CodeNode],
    observed: Mapping[str, tuple[Observation, ...]],
    is_counted: bool,
) -> Iterator[Node]:
    """The file, and then its outline. `is_counted` says that a test run would have noticed any function that ran."""
    summary = graph.files[path]
    yield (file := file_node(path, summary))
    by_id = {node.id: node for node in outline}
    # Full paths take every file with routes, so they are asked for only where a callback may be a handler.
    has_handlers = summary.may_have_routes and any(node.role for node in outline)
    route_roles = _route_roles(graph.routes_in(path)) if has_handlers else {}

    def role_of(node: CodeNode) -> str:
        return node.role and route_roles.get(node.id, node.role)

    def within(node: CodeNode) -> str:
        outer = by_id.get(node.parent)
        while outer and outer.label == ANONYMOUS and outer.id not in route_roles and outer.parent in by_id:
            outer = by_id[outer.parent]
        return "" if outer is None else role_of(outer) if outer.label == ANONYMOUS else outer.qualified_name

    for node in outline:
        has_fields = node.kind in ("class", "data")
        can_be_counted = node.kind == "function" and node.form != "component"
        yield Node(
            id=node.id,
            kind=node.kind,
            label=node.label,
            file=path,
            line=node.line,
            end_line=node.end_line,
            qualified_name=node.qualified_name,
            form=node.form,
            parameters=() if has_fields else node.parameters,
            return_type=node.return_type,
            fields=node.parameters if has_fields else (),
            modifiers=node.modifiers,
            observed=observed.get(node.id, ()),
            role=role_of(node),
            parent_id=node.parent or file.id,
            within=within(node),
            in_test_file=file.in_test_file,
            never_ran=is_counted and can_be_counted and node.id not in observed,
        )


def route_node(route: Route, line: int) -> Node:
    return Node(
        id=route.id,
        kind="route",
        label=route.label,
        file=route.file,
        line=line,
        end_line=line,
        form=route.framework,
        role=f"mounts {', '.join(route.mounted)}" if route.mounted else "",
        parent_id=file_node_id(route.file),
    )


def middleware_nodes(routes: list[Route]) -> list[Node]:
    """Those of one file, each at the first route that is given it."""
    found: dict[str, Node] = {}
    for route in sorted(routes, key=lambda route: route.line):
        for own in (own for own in route.middleware if own.id not in found):
            found[own.id] = Node(
                id=own.id,
                kind="middleware",
                label=own.name,
                file=route.file,
                line=route.line,
                end_line=route.line,
                form=own.package,
                parent_id=file_node_id(route.file),
            )
    return list(found.values())


def _route_roles(routes: list[Route]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for route in routes:
        for handler in route.handlers:
            is_last = handler == route.handlers[-1] and route.method != MOUNT
            roles.setdefault(handler, f"{'handler' if is_last else 'middleware'} of {route.label}")
    return roles
