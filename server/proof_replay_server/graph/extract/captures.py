"""The syntax nodes of a file that facts are made from, found by one query."""

from bisect import bisect_right
from collections.abc import Container, Iterable
from operator import attrgetter, itemgetter
from typing import Generic, TypeVar

from tree_sitter import Node

from proof_replay_server.languages.javascript.syntax.source import Source

T = TypeVar("T")

_COMMON = """
[(function_declaration) (generator_function_declaration) (function_expression) (generator_function)
 (arrow_function) (method_definition)] @function
[(class_declaration) (class)] @class
[(call_expression) (new_expression)] @call
(variable_declarator) @declarator
(assignment_expression) @assignment
(augmented_assignment_expression operator: ["??=" "||="]) @assignment
(import_statement) @import
(export_statement) @export
(return_statement) @return
[(for_in_statement) (catch_clause)] @binder
(arguments (identifier) @use)
(member_expression object: (identifier) @use)
[(expression_statement) (lexical_declaration) (variable_declaration) (throw_statement) (if_statement)
 (switch_statement) (for_statement) (while_statement) (do_statement) (try_statement) (break_statement)
 (continue_statement)] @statement
"""
_JSX = "[(jsx_opening_element) (jsx_self_closing_element)] @jsx"
_TYPES = """
(abstract_class_declaration) @class
[(interface_declaration) (type_alias_declaration) (enum_declaration)] @type
(internal_module) @namespace
(type_parameter) @type_parameter
(type_identifier) @type_use
"""
_QUERIES = {"javascript": _COMMON + _JSX, "typescript": _COMMON + _TYPES, "tsx": _COMMON + _JSX + _TYPES}
_BYTE_RANGE = attrgetter("byte_range")


class Captures:
    def __init__(self, source: Source) -> None:
        self._found = source.find_unordered(_QUERIES[source.grammar])
        self._found.setdefault("type_use", []).extend(source.hidden_type_names())
        self._sorted: set[str] = set()

    def __getitem__(self, name: str) -> list[Node]:
        """In source order."""
        nodes = self._found.get(name, [])
        if name not in self._sorted:
            nodes.sort(key=_BYTE_RANGE)
            self._sorted.add(name)
        return nodes

    def named(self, capture: str, names: Container[bytes]) -> list[tuple[int, bytes, Node]]:
        """Those whose text is among `names`, in source order, each with its position and its text."""
        found = [
            (node.start_byte, text, node)
            for node in self._found.get(capture, ())
            if (text := node.text or b"") in names
        ]
        return sorted(found, key=itemgetter(0))

    def count(self, *names: str) -> int:
        return sum(len(self._found.get(name, ())) for name in names)


class Nesting(Generic[T]):
    """Ranges that lie inside one another, each with an item."""

    def __init__(self, ranges: Iterable[tuple[int, int, T]]) -> None:
        ordered = sorted(ranges, key=lambda entry: (entry[0], -entry[1]))
        self._starts = [start for start, _, _ in ordered]
        self._ends = [end for _, end, _ in ordered]
        self.items = [item for _, _, item in ordered]
        self.parents: list[int] = []
        for index, start in enumerate(self._starts):
            parent = index - 1
            while parent >= 0 and self._ends[parent] <= start:
                parent = self.parents[parent]
            self.parents.append(parent)

    def index_at(self, position: int) -> int:
        """That of the innermost range around a position, or -1."""
        index = bisect_right(self._starts, position) - 1
        while index >= 0 and self._ends[index] <= position:
            index = self.parents[index]
        return index

    def at(self, position: int) -> T | None:
        index = self.index_at(position)
        return self.items[index] if index >= 0 else None
