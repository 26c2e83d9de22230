"""Which declaration each name in a file refers to."""

from collections.abc import Iterator
from enum import Enum, auto

from tree_sitter import Node

from proof_replay_server.graph.extract.captures import Captures, Nesting
from proof_replay_server.languages.javascript.syntax.source import FUNCTION_DECLARATIONS, string_value
from proof_replay_server.languages.nodes import children_of, first_child, text_of

# How a pattern takes a value apart: a member's name, 0 for an element, or None for a part that is not followed.
Steps = tuple[str | int | None, ...]
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_TRANSPARENT = ("export_statement", "ambient_declaration", "switch_case", "switch_default", "expression_statement")


class Declared(Enum):
    VARIABLE = auto()
    PARAMETER = auto()
    IMPORT = auto()
    # A function, class, type or namespace.
    ITSELF = auto()
    LOOP = auto()
    TYPE_PARAMETER = auto()
    UNKNOWN = auto()


class Binding:
    __slots__ = ("assigned", "declared", "index", "is_top_level", "node", "owner", "properties", "slot", "steps")

    def __init__(self, declared: Declared, node: Node, steps: Steps = (), owner: Node | None = None, index: int = 0):
        self.declared = declared
        self.node = node
        self.steps = steps
        # For a parameter: its function and its place.
        self.owner = owner
        self.index = index
        self.is_top_level = False
        self.assigned: tuple[Node | None, ...] = ()
        # What is assigned to its members, by their path: `("prototype", "run")`.
        self.properties: dict[tuple[str, ...], list[Node]] | None = None
        self.slot: int | None = None


Table = dict[bytes, Binding]


class Scopes:
    def __init__(self, root: Node, captures: Captures) -> None:
        self._top = (0, root.end_byte + 1)
        # By byte range: the values, and the types.
        self._tables: dict[tuple[int, int], tuple[Table, Table]] = {self._top: ({}, {})}
        self.functions = Nesting((node.start_byte, node.end_byte, node) for node in captures["function"])
        self._declare_all(captures)
        self._nesting = Nesting((start, end, tables) for (start, end), tables in self._tables.items())
        self.top_level = self._tables[self._top]
        # Most names are declared only at the top, and need no search.
        inner = [tables for tables in self._nesting.items if tables is not self.top_level]
        self._inner_names: list[set[bytes]] = [set().union(*(tables[kind] for tables in inner)) for kind in (0, 1)]

    def find(self, name: Node, *, is_type: bool = False) -> Binding | None:
        text, nesting = name.text or b"", self._nesting
        if text not in self._inner_names[is_type]:
            return self.top_level[is_type].get(text)
        index = nesting.index_at(name.start_byte)
        while index >= 0:
            if binding := nesting.items[index][is_type].get(text):
                return binding
            index = nesting.parents[index]
        return None

    def tables_of(self, block: Node) -> tuple[Table, Table]:
        return self._tables.get(block.byte_range) or ({}, {})

    def _declare_all(self, captures: Captures) -> None:
        for statement in captures["import"]:
            for name, steps in _imported(statement):
                self._add(self._top, name, Binding(Declared.IMPORT, statement, steps), value=True, kind=True)
        for node in captures["declarator"]:
            declaration = node.parent
            assert declaration
            scope = self._hoisted(node) if declaration.type == "variable_declaration" else self._block_of(declaration)
            self._add_pattern(scope, node.child_by_field_name("name"), Declared.VARIABLE, node)
        for node in captures["function"]:
            self._declare_function(node)
        for node in (*captures["class"], *captures["type"], *captures["namespace"]):
            scope = node.byte_range if node.type == "class" else self._block_of(node)
            is_value = node.type not in ("interface_declaration", "type_alias_declaration")
            self._add(
                scope, node.child_by_field_name("name"), Binding(Declared.ITSELF, node), value=is_value, kind=True
            )
        for node in captures["binder"]:
            if node.type == "catch_clause":
                self._add_pattern(node.byte_range, node.child_by_field_name("parameter"), Declared.UNKNOWN, node)
            elif node.child_by_field_name("kind"):
                is_over_values = text_of(node.child_by_field_name("operator")) == "of"
                declared = Declared.LOOP if is_over_values else Declared.UNKNOWN
                self._add_pattern(node.byte_range, node.child_by_field_name("left"), declared, node)
        for node in captures["type_parameter"]:
            if (listing := node.parent) and (owner := listing.parent):
                binding = Binding(Declared.TYPE_PARAMETER, node, (), owner, children_of(listing).index(node))
                self._add(owner.byte_range, node.child_by_field_name("name"), binding, value=False, kind=True)

    def _declare_function(self, node: Node) -> None:
        scope = node.byte_range
        if node.type != "method_definition" and (name := node.child_by_field_name("name")):
            # The name of a function expression is seen only inside it.
            outer = self._block_of(node) if node.type in FUNCTION_DECLARATIONS else (scope[0] + 1, scope[1])
            self._add(outer, name, Binding(Declared.ITSELF, node), value=True, kind=False)
        for index, parameter in enumerate(parameters_of(node)):
            pattern = parameter.child_by_field_name("pattern") or parameter
            for name, steps in ((pattern, ()),) if pattern.type == "identifier" else _pattern_names(pattern, ()):
                binding = Binding(Declared.PARAMETER, parameter, steps, node, index)
                self._add(self._inside(node), name, binding, value=True, kind=False)

    def _add_pattern(self, scope: tuple[int, int], pattern: Node | None, declared: Declared, node: Node) -> None:
        for name, steps in _pattern_names(pattern, ()) if pattern else ():
            self._add(scope, name, Binding(declared, node, steps), value=True, kind=False)

    def _add(self, scope: tuple[int, int], name: Node | None, binding: Binding, *, value: bool, kind: bool) -> None:
        if name is None:
            return
        tables = self._tables.get(scope) or self._tables.setdefault(scope, ({}, {}))
        binding.is_top_level = scope is self._top
        text = name.text or b""
        if value:
            known = tables[0].get(text)
            if known and known.declared is Declared.VARIABLE and binding.declared is Declared.VARIABLE:
                # A second `var` is an assignment.
                known.assigned += (None if binding.steps else binding.node.child_by_field_name("value"),)
            elif not (known and binding.node.type == "internal_module"):
                tables[0][text] = binding
        # An interface may merge into a class of its name.
        if kind and (text not in tables[1] or "class" in binding.node.type):
            tables[1][text] = binding

    def _block_of(self, declaration: Node) -> tuple[int, int]:
        block = declaration.parent
        while block and block.type in _TRANSPARENT:
            block = block.parent
        return self._top if block is None or block.type in ("program", "ERROR") else block.byte_range

    def _hoisted(self, node: Node) -> tuple[int, int]:
        function = self.functions.at(node.start_byte)
        return self._inside(function) if function else self._top

    @staticmethod
    def _inside(function: Node) -> tuple[int, int]:
        """Without its name, which a parameter may share."""
        first = function.child_by_field_name("parameters") or function
        return first.start_byte, function.end_byte


def parameters_of(function: Node) -> list[Node]:
    """Without TypeScript's `this`, which takes no argument."""
    listing = function.child_by_field_name("parameters")
    if listing is None:
        single = function.child_by_field_name("parameter")
        return [single] if single else []
    found = children_of(listing)
    return found[1:] if found and (found[0].text or b"").startswith((b"this:", b"this :")) else found


def key_name(key: Node | None) -> str:
    """A computed key stands as its text."""
    return (string_value(key) or "") if key and key.type == "string" else text_of(key)


def _pattern_names(pattern: Node, steps: Steps) -> Iterator[tuple[Node, Steps]]:
    kind = pattern.type
    if kind in _NAMES:
        yield pattern, steps if kind == "identifier" else (*steps, text_of(pattern))
    elif kind in ("assignment_pattern", "object_assignment_pattern"):
        if left := pattern.child_by_field_name("left"):
            yield from _pattern_names(left, steps)
    elif kind == "pair_pattern":
        if value := pattern.child_by_field_name("value"):
            yield from _pattern_names(value, (*steps, key_name(pattern.child_by_field_name("key"))))
    elif kind in ("object_pattern", "array_pattern", "rest_pattern"):
        inner = steps if kind == "object_pattern" else (*steps, 0 if kind == "array_pattern" else None)
        for child in children_of(pattern):
            yield from _pattern_names(child, inner)


def _imported(statement: Node) -> Iterator[tuple[Node | None, Steps]]:
    """Each local name, with the name that it has in its module, or none for the whole module."""
    for clause in children_of(statement):
        if clause.type == "import_require_clause":
            yield first_child(clause), ()
        for part in children_of(clause) if clause.type == "import_clause" else ():
            if part.type == "identifier":
                yield part, ("default",)
            elif part.type == "namespace_import":
                yield first_child(part), ()
            for entry in children_of(part) if part.type == "named_imports" else ():
                name = entry.child_by_field_name("name")
                yield entry.child_by_field_name("alias") or name, (key_name(name),)


def specifier_of(statement: Node) -> str:
    """Of an import or export statement."""
    if source := statement.child_by_field_name("source"):
        return string_value(source) or ""
    clause = next((child for child in statement.named_children if child.type == "import_require_clause"), statement)
    return string_value(clause.child_by_field_name("source")) or ""
