"""Finds the files that could have an edge into some nodes, without resolving any of them.

A node reaches another file only through imports, and there only under a name: that of an export or a member. So this
follows names from the node's own file, through each file that passes it on under another. It must never miss a file
in which the evaluator would find the node, and where it cannot tell, it says yes.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from proof_replay_server.graph import terms as t
from proof_replay_server.graph.facts import Surface
from proof_replay_server.graph.resolve.import_graph import ImportGraph

# How near a value may be to the node. Calling the node itself, or using it as a type, gives something else.
_UNRELATED, _ITSELF, _LEADS_TO_IT = 0, 1, 2
# The evaluator reads these members without any term naming them.
_UNNAMED_MEMBERS = (t.CALL_SIGNATURE, "prototype")
_UNNAMED_EXPORTS = ("default", t.WHOLE_MODULE)
# And these where it reads a route.
_ROUTE_MEMBERS = frozenset({"handler", "prehandler", "element", "component", "loader", "action", "children"})
_APPLIED = (t.CALL, t.ARGUMENT, t.REFERENCE)


class Holders:
    def __init__(self, imports: ImportGraph, ids: Collection[str], give_way: Callable[[], None]) -> None:
        self._imports = imports
        self._ids = ids
        self._give_way = give_way
        # In lower case: the names that may give a node.
        self.names: dict[str, int] = {}
        # The files whose default export or whole value may give one, and how near it is.
        self._modules: dict[str, int] = {}
        self._new_names: set[str] = set()
        self._new_modules: set[str] = set()

    @property
    def may_be_handlers(self) -> bool:
        """Whether a route could have one of the nodes although its file names none of `names`."""
        return not _ROUTE_MEMBERS.isdisjoint(self.names)

    def among(self, paths: Collection[str], homes: Iterable[str], names: Iterable[str] = ()) -> set[str]:
        """`homes` are the nodes' own files, and `names` any that stand for a node wherever they are used."""
        files, found = self._imports.files, set(homes)
        for name in names:
            self._note_name(name, _LEADS_TO_IT)
        pending = set(found)
        while pending:
            for path in pending:
                self._give_way()
                self._follow(path, self._imports.exports.surface(path))
            pending = {p for module in self._new_modules for p in self._imports.possible_importers(module)}
            for word in (f"\n{name}\n" for name in self._new_names):
                pending.update([path for path in paths if word in files[path].looked_up])
            self._new_names, self._new_modules = set(), set()
            found |= pending
        return found

    def _follow(self, path: str, surface: Surface) -> None:
        """Notes the names under which a file passes the nodes on."""
        slots = [_UNRELATED] * len(surface.slots)

        def nearness(term: Any) -> int:
            if type(term) is int:
                return slots[term]
            if type(term) is dict:
                return of_members(term)
            if type(term) is not list or not term:
                return _UNRELATED
            tag = term[0]
            if tag == t.MEMBER:
                return _LEADS_TO_IT if nearness(term[1]) else self.names.get(term[2].lower(), _UNRELATED)
            if tag in (t.MODULE, t.DEFAULT_EXPORT):
                near = self._modules and self._modules.get(self._imports.exports.resolve(path, term[1]).path or "")
                return _UNRELATED if not near else near if tag == t.DEFAULT_EXPORT else _LEADS_TO_IT
            if tag == t.TEXT:
                return _UNRELATED
            if tag in (t.EITHER, t.CHOICE, t.BOTH):
                return max(map(nearness, term[1]), default=_UNRELATED)
            parts = list(map(nearness, _parts(term)))
            if tag in _APPLIED and parts[0] == _ITSELF:
                del parts[0]
            if any(parts):
                return _LEADS_TO_IT
            if tag in (t.FUNCTION, t.ALIAS, t.DATA, t.CLASS) and term[1] in self._ids:
                # A class can be had back from its instances and subclasses.
                return _LEADS_TO_IT if tag == t.CLASS else _ITSELF
            return _UNRELATED

        def of_members(members: dict[str, Any]) -> int:
            found = {name: near for name, term in members.items() if (near := nearness(term))}
            for name, near in found.items():
                self._note_name(name, near)
            return _LEADS_TO_IT if any(name in found for name in _UNNAMED_MEMBERS) else _UNRELATED

        # Slots refer to one another in any order.
        while (again := list(map(nearness, surface.slots))) != slots:
            slots[:] = again
        for table in (surface.exports, surface.type_exports):
            for name, term in table.items():
                near = nearness(term)
                self._note_name(name, near)
                if name in (*_UNNAMED_EXPORTS, *_UNNAMED_MEMBERS) and near > self._modules.get(path, _UNRELATED):
                    self._modules[path] = near
                    self._new_modules.add(path)

    def _note_name(self, name: str, nearness: int) -> None:
        if nearness > self.names.get(name.lower(), _UNRELATED):
            self.names[name.lower()] = nearness
            self._new_names.add(name.lower())


def _parts(term: list[Any]) -> list[Any]:
    """The terms inside a term or a list of terms. An index is a number too, but no slot."""
    tag = term[0]
    if type(tag) is not str:
        return term
    if tag == t.PARAMETER:
        return term[1:3]
    if tag == t.ARGUMENT:
        return term[1:2]
    return term[3:] if tag == t.VARIABLE else term[1:]
