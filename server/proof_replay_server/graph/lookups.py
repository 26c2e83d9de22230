"""What a file's terms look up in other files. Its summary keeps that, so that a search can pass over the file."""

from typing import Any, NamedTuple

from proof_replay_server.graph import terms as t
from proof_replay_server.graph.facts import Body, Surface


class Lookups(NamedTuple):
    # The names of members and of imports, in lower case, each between two line ends.
    names: str
    specifiers: set[str]


def lookups_in(surface: Surface, body: Body) -> Lookups:
    names: set[str] = set()
    specifiers: set[str] = set()
    pending: list[Any] = [*surface.slots, *surface.exports.values(), *surface.type_exports.values(), *body.slots]
    for site in body.calls:
        pending += (site.callee, site.arguments)
    pending += (use[1] for use in body.uses)
    pending += (route.handlers for route in body.routes)
    # The list grows as it is read.
    for term in pending:
        if type(term) is dict:
            pending += term.values()
        elif type(term) is list and term:
            if term[0] == t.MEMBER:
                names.add(term[2])
                pending.append(term[1])
            elif term[0] in (t.MODULE, t.DEFAULT_EXPORT):
                specifiers.add(term[1])
            # A text leads to no node, and its strings could pass for tags.
            elif term[0] != t.TEXT:
                pending += term
    return Lookups("\n".join(["", *sorted(names), ""]).lower(), specifiers)
