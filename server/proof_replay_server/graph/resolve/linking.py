"""One file's facts in; its edges out, with the list of what they rest on."""

from sys import intern
from typing import NamedTuple

from msgspec import Struct

from proof_replay_server.graph import terms as t
from proof_replay_server.graph.facts import Body, CallSite
from proof_replay_server.graph.node_ids import file_node_id
from proof_replay_server.graph.resolve import values as v
from proof_replay_server.graph.resolve.evaluator import Evaluator
from proof_replay_server.graph.resolve.exports import Exports
from proof_replay_server.graph.resolve.file_routes import RouteFile, file_routes
from proof_replay_server.graph.resolve.libraries import prisma_model
from proof_replay_server.graph.resolve.route_sites import Request, RouteSite, SiteReader


class Link(Struct, frozen=True, array_like=True, gc=False):
    """An edge whose arguments have not been read from the source yet."""

    source: str
    target: str
    kind: str
    line: int
    confidence: str
    reason: str
    end_byte: int = 0


class PrismaUse(NamedTuple):
    source: str
    model: str
    line: int


class Linked(NamedTuple):
    links: list[Link]
    routes: list[RouteSite]
    requests: list[Request]
    prisma_uses: list[PrismaUse]
    rests_on: set[str]


def link_file(path: str, body: Body, exports: Exports, route_file: RouteFile | None) -> Linked:
    evaluator = Evaluator(path, body.slots, exports)
    reader, file_id = SiteReader(path, evaluator), file_node_id(path)
    linked = Linked([], [reader.declared(route) for route in body.routes], [], [], evaluator.rests_on)
    used: set[tuple[str, str]] = set()

    def add_use(source: str, value: v.Value | None, line: int, reason: str) -> None:
        value = evaluator.callable(value) if isinstance(value, v.Both) else value
        target = (
            value.node_id
            if isinstance(value, v.Data)
            else value.term[1]
            if isinstance(value, v.Alias | v.Class)
            else ""
        )
        if target and target != source and (source, target) not in used:
            used.add((source, target))
            linked.links.append(Link(source, target, "uses-data", line, "high", reason))
        elif isinstance(value, v.External) and value.package == "@prisma/client" and len(value.trail) == 1:
            linked.prisma_uses.append(PrismaUse(source, value.trail[0], line))

    for site in body.calls:
        source = site.source or file_id
        callee = evaluator.value(path, site.callee)
        if callee is None:
            continue
        if target := _target(evaluator, callee, site):
            confidence, reason = _grounds(evaluator, path, site)
            linked.links.append(Link(source, intern(target), "calls", site.line, confidence, reason, site.end_byte))
        if isinstance(callee, v.Data):
            add_use(source, callee, site.line, "it makes one")
        elif isinstance(callee, v.External):
            linked.requests.extend(filter(None, [reader.request(source, site, callee)]))
            if model := prisma_model(callee):
                linked.prisma_uses.append(PrismaUse(source, model, site.line))
        if site.arguments is not None:
            linked.routes.extend(reader.routes(site, evaluator.callable(callee)))
    for source, term, is_type, line in body.uses:
        add_use(
            source or file_id,
            evaluator.value(path, term, is_type=is_type),
            line,
            "it names its type" if is_type else "it names it",
        )
    if route_file:
        linked.routes.extend(file_routes(path, route_file, evaluator))
    return linked


def _target(evaluator: Evaluator, callee: v.Value, site: CallSite) -> str | None:
    if isinstance(callee, v.Builtin):
        is_call = isinstance(callee.holder, v.Function) and callee.name in ("call", "apply")
        return callee.holder.node_id if is_call and isinstance(callee.holder, v.Function) else None
    # `super(...)`.
    found = callee.of if isinstance(callee, v.Instance) else evaluator.callable(callee)
    is_super = type(site.callee) is list and site.callee[0] == t.SUPER
    if isinstance(found, v.Class) and (site.form != "call" or is_super):
        constructor = None if site.form == "jsx" else evaluator.constructor(found)
        own: str = found.term[1]
        return constructor.node_id if isinstance(constructor, v.Function) else own
    return found.node_id if isinstance(found, v.Function) else None


def _grounds(evaluator: Evaluator, path: str, site: CallSite) -> tuple[str, str]:
    """High if the names alone lead there. Medium if it rests on a type, since a subclass may override the method."""
    term = site.callee
    if type(term) is list and term[0] == t.MEMBER:
        receiver, holder = term[1], evaluator.value(path, term[1])
        if type(receiver) is list and receiver[0] in (t.INSTANCE, t.SUPER):
            return "high", "a method of `this`" if receiver[0] == t.INSTANCE else "a method of `super`"
        if isinstance(holder, v.Module):
            return "high", "an export of an imported module"
        if isinstance(holder, v.Class):
            return "high", "a static method"
        if _origin(evaluator, path, receiver) == t.NEW:
            return "high", "its receiver was made by `new`"
        if isinstance(holder, v.Instance | v.Either):
            return "medium", "the declared or inferred type of its receiver"
        return "high" if isinstance(holder, v.Function) else "medium", "a member of an object"
    origin = _origin(evaluator, path, term)
    if origin in (t.MODULE, t.DEFAULT_EXPORT):
        return "high", "it is imported"
    if origin in (t.FUNCTION, t.CLASS, t.BOTH, t.SUPER):
        return "high", "it is declared in scope"
    return "medium", "the value that flows into the call"


def _origin(evaluator: Evaluator, path: str, term: t.Term) -> str:
    """The tag that a term comes down to, within its own file."""
    for _ in range(20):
        if type(term) is int:
            term = evaluator.slot(path, term)
        elif term and term[0] in (t.MEMBER, t.AWAIT, t.PROMISE):
            term = term[1]
        else:
            break
    return term[0] if type(term) is list else ""
