"""One file's functions, tests, classes and data models."""

import posixpath
from collections import Counter
from typing import NamedTuple

from tree_sitter import Node

from proof_replay_server.graph.extract.captures import Captures, Nesting
from proof_replay_server.graph.extract.data_models import Schema, fields_of
from proof_replay_server.graph.extract.excerpts import excerpt
from proof_replay_server.graph.extract.roles import role_of
from proof_replay_server.graph.extract.scopes import parameters_of
from proof_replay_server.graph.node_ids import file_key, inner_node_id
from proof_replay_server.languages.components.syntax.source import ComponentSource
from proof_replay_server.languages.javascript.syntax.names import function_name
from proof_replay_server.languages.javascript.syntax.source import Source
from proof_replay_server.languages.javascript.tests.calls import TestCall, find_test_calls
from proof_replay_server.languages.nodes import first_child, one_line, text_of
from proof_replay_server.model.outline import CodeNode, NodeKind, Outline

ANONYMOUS = "(anonymous)"
_TYPE_FORMS = {"interface_declaration": "interface", "type_alias_declaration": "type", "enum_declaration": "enum"}
_MODIFIERS = frozenset({"async", "static", "*", "get", "set", "abstract"})


class _Entry(NamedTuple):
    kind: NodeKind
    node: Node
    test: TestCall | None = None
    schema: Schema | None = None


class Outliner:
    def __init__(self, source: Source, captures: Captures, schemas: list[Schema]) -> None:
        self._source = source
        self._key = file_key(source.path)
        self._seen: Counter[str] = Counter()
        calls = find_test_calls(source, captures["call"])
        callbacks = {call.callback.id for call in calls if call.callback}
        self._suites = Nesting((c.node.start_byte, c.node.end_byte, c) for c in calls if c.is_suite)
        entries = [
            *(_Entry("test", call.node, call) for call in calls if not call.is_suite),
            *(_Entry("data", schema.node, None, schema) for schema in schemas),
            *(_Entry("function", node) for node in captures["function"] if node.id not in callbacks),
            *(_Entry("class", node) for node in captures["class"] if node.is_named),
            *(_Entry("data", node) for node in captures["type"]),
        ]
        self._nesting = Nesting((entry.node.start_byte, entry.node.end_byte, entry) for entry in entries)
        self._nodes: list[CodeNode] = []
        # In a component, what is outside any function runs as that renders.
        self.component = self._component_node() if isinstance(source, ComponentSource) else None
        # By the id of the syntax node.
        self.ids: dict[int, str] = {}
        for entry, parent in zip(self._nesting.items, self._nesting.parents, strict=True):
            node = self._node(entry, self._nodes[parent] if parent >= 0 else self.component)
            self._nodes.append(node)
            self.ids[entry.node.id] = node.id

    def id_at(self, position: int) -> str:
        """That of the innermost node around a byte. Empty at the top of a script."""
        index = self._nesting.index_at(position)
        node = self._nodes[index] if index >= 0 else self.component
        return node.id if node else ""

    def outline(self) -> Outline:
        runnable = sorted((n for n in self._nodes if n.kind in ("function", "test")), key=lambda node: node.start)
        types = tuple(node for node in self._nodes if node.kind in ("class", "data"))
        return Outline((*filter(None, [self.component]), *runnable), types)

    def _component_node(self) -> CodeNode:
        """It has no offsets, since no function of the compiled file maps to it."""
        name = posixpath.splitext(posixpath.basename(self._source.path))[0]
        node_id = inner_node_id("function", self._key, "component")
        last_line = self._source.bytes.rstrip().count(b"\n") + 1
        return CodeNode(node_id, "function", name, 1, last_line, -1, -1, -1, qualified_name=name, form="component")

    def _node(self, entry: _Entry, parent: CodeNode | None) -> CodeNode:
        kind, node, test, schema = entry
        parameters: tuple[str, ...] = ()
        modifiers: tuple[str, ...] = ()
        owner = context = return_type = form = role = ""
        if test:
            label, modifiers = " > ".join(test.name), _test_modifiers(test)
        elif schema:
            label, form, parameters = schema.name, schema.form, schema.fields
        elif kind == "function":
            label, modifiers = _name(node), _modifiers(node)
            form, owner = _function_form(node, label, modifiers, parent)
            role = role_of(node, has_name=bool(label))
            parameters = tuple(map(excerpt, parameters_of(node)))
            return_type = excerpt(node.child_by_field_name("return_type")).lstrip(": ")
            context = (
                f"{form if form in ('getter', 'setter') else ''}{'static' in modifiers}" if label else _context(node)
            )
        else:
            label, form = _name(node), _TYPE_FORMS.get(node.type, "")
            parameters = (*fields_of(node), *(_parameter_properties(node) if kind == "class" else ()))
        label = label or ANONYMOUS
        name = f"{owner}.{label}" if owner else label
        suite = None if parent or test else self._suites.at(node.start_byte)
        place = f"{parent.id if parent else suite.name if suite else ''} {kind} {name} {context}"
        self._seen[place] += 1
        function = (test.callback if test else None) or node
        body = function.child_by_field_name("body") or function
        offset = self._source.offset
        return CodeNode(
            inner_node_id(kind, self._key, f"{place} {self._seen[place]}"),
            kind,
            label,
            node.start_point[0] + 1,
            node.end_point[0] + 1,
            offset(function.start_byte),
            offset(body.start_byte),
            offset(function.end_byte),
            parent.id if parent else "",
            name,
            form,
            parameters,
            return_type,
            tuple(word for word in modifiers if word not in ("get", "set")),
            role,
        )


def _name(node: Node) -> str:
    return function_name(node) or ("default" if (holder := node.parent) and holder.type == "export_statement" else "")


def _modifiers(function: Node) -> tuple[str, ...]:
    found = []
    for child in function.children:
        if child.type in _MODIFIERS:
            found.append("generator" if child.type == "*" else child.type)
        elif child.type == "formal_parameters":
            break
    return tuple(found)


def _function_form(node: Node, label: str, modifiers: tuple[str, ...], parent: CodeNode | None) -> tuple[str, str]:
    """With the name of its class or object."""
    form = "arrow" if node.type == "arrow_function" else "function"
    if node.type == "method_definition":
        form = "getter" if "get" in modifiers else "setter" if "set" in modifiers else "method"
    if not label or node.type.endswith("declaration"):
        return form, ""
    holder = node.parent
    holder = holder.parent if holder and holder.type == "pair" else holder
    if holder and holder.type == "object":
        return form, function_name(holder)
    if holder and holder.type == "assignment_expression":
        target = one_line(holder.child_by_field_name("left")).rpartition(".")[0].removesuffix(".prototype")
        return form, "" if target in ("exports", "module.exports", "module", "this") else target
    if parent and parent.kind == "class":
        return "constructor" if label == "constructor" else form, parent.label
    return form, ""


def _context(function: Node) -> str:
    """What tells an anonymous function from its siblings: the call that it is passed to."""
    holder = function.parent
    call = holder.parent if holder and holder.type == "arguments" else None
    if holder is None or call is None:
        return holder.type if holder else ""
    callee, first = first_child(call), first_child(holder)
    name = callee.child_by_field_name("property") if callee and callee.type == "member_expression" else callee
    return f"{one_line(name, 40)} {text_of(first) if first and first.type == 'string' else ''}"


def _test_modifiers(test: TestCall) -> tuple[str, ...]:
    return tuple(sorted({word for call in test.lineage for word in call.modifiers} - {"", "describe"}))


def _parameter_properties(declaration: Node) -> list[str]:
    members = body.named_children if (body := declaration.child_by_field_name("body")) else []
    constructors = (member for member in members if text_of(member.child_by_field_name("name")) == "constructor")
    return [excerpt(p) for constructor in constructors for p in parameters_of(constructor) if is_property(p)]


def is_property(parameter: Node) -> bool:
    """As in `constructor(private cart: Cart)`."""
    return any(child.type in ("accessibility_modifier", "readonly") for child in parameter.children)
