"""Sorts a file's assignments by what they assign to."""

from collections import defaultdict

from tree_sitter import Node

from proof_replay_server.graph.extract.scopes import Binding, Declared, Scopes
from proof_replay_server.graph.terms import WHOLE_MODULE
from proof_replay_server.languages.nodes import first_child, text_of

_CLASS_MEMBERS = ("public_field_definition", "field_definition", "class_static_block")
_GLOBAL_OBJECTS = (b"globalThis", b"global", b"window")
_CASTS = ("parenthesized_expression", "as_expression", "non_null_expression")


class Assignments:
    """Those to a variable or its members are noted on its binding."""

    def __init__(self, nodes: list[Node], scopes: Scopes) -> None:
        self._scopes = scopes
        # CommonJS exports by name.
        self.exports: dict[str, Node] = {}
        # Where `const app = module.exports = ...` gives the export a name.
        self.exported_binding: Binding | None = None
        # The id of a class or function node -> what is assigned to each member of its `this`.
        self.fields: defaultdict[int, dict[str, list[Node]]] = defaultdict(dict)
        # What is assigned to each member of the global object.
        self.globals: dict[str, list[Node]] = {}
        for node in nodes:
            left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
            if left and right:
                self._add(node, left, right)

    def this_holder(self, node: Node) -> Node | None:
        """The function or class field that gives `this` its meaning there."""
        functions = self._scopes.functions
        index = functions.index_at(node.start_byte)
        outermost = node
        while index >= 0 and functions.items[index].type == "arrow_function":
            outermost, index = functions.items[index], functions.parents[index]
        function = functions.items[index] if index >= 0 else None
        if function is None or function.type != "method_definition":
            ancestor = outermost.parent
            while ancestor and ancestor != function:
                if ancestor.type in _CLASS_MEMBERS:
                    return ancestor
                ancestor = ancestor.parent
        return function

    def global_name(self, node: Node | None) -> str:
        """The `x` of `globalThis.x`, also behind casts, and behind a variable that stands for the global object."""
        holder = _uncast(first_child(node)) if node and node.type == "member_expression" else None
        if node is None or holder is None or holder.type != "identifier":
            return ""
        if binding := self._scopes.find(holder):
            if binding.declared is not Declared.VARIABLE or binding.steps:
                return ""
            # `declare const global` has no value, and is the global object itself.
            holder = _uncast(binding.node.child_by_field_name("value")) or holder
        return text_of(node.children[-1]) if holder.text in _GLOBAL_OBJECTS else ""

    def _add(self, node: Node, left: Node, right: Node) -> None:
        if name := self.global_name(left):
            self.globals.setdefault(name, []).append(right)
            return
        path: tuple[str, ...] = ()
        root: Node | None = left
        while root and root.type == "member_expression":
            path, root = (text_of(root.child_by_field_name("property")), *path), first_child(root)
        if root and root.type == "this" and len(path) == 1 and (holder := self.this_holder(node)):
            owner = class_of(holder) or holder
            self.fields[owner.id].setdefault(path[0], []).append(right)
        if root is None or root.type != "identifier":
            return
        binding = self._scopes.find(root)
        if binding and not path:
            binding.assigned += (right,)
        elif binding and (len(path) == 1 or (len(path) == 2 and path[0] == "prototype")):
            binding.properties = binding.properties or {}
            binding.properties.setdefault(path, []).append(right)
        elif not binding and (root.text == b"exports" or (root.text == b"module" and path[:1] == ("exports",))):
            self._export(node, right, path if root.text == b"exports" else path[1:], root.text == b"module")

    def _export(self, node: Node, value: Node, path: tuple[str, ...], is_through_module: bool) -> None:
        if len(path) == 1 and value.text != b"void 0":
            self.exports[path[0]] = value
        elif not path and is_through_module:
            self.exports[WHOLE_MODULE] = value
            holder = node.parent
            while holder and holder.type == "assignment_expression":
                holder = holder.parent
            name = holder.child_by_field_name("name") if holder and holder.type == "variable_declarator" else None
            self.exported_binding = self._scopes.find(name) if name else None


def _uncast(node: Node | None) -> Node | None:
    while node and node.type in _CASTS:
        node = first_child(node)
    return node


def class_of(member: Node) -> Node | None:
    body = member.parent
    return body.parent if body and body.type == "class_body" else None
