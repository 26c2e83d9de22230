"""The terms of a file's variables, parameters, functions and classes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node

from proof_replay_server.graph import terms as t
from proof_replay_server.graph.extract.captures import Captures
from proof_replay_server.graph.extract.outline import is_property
from proof_replay_server.graph.extract.scopes import Binding, Declared, key_name, parameters_of, specifier_of
from proof_replay_server.graph.extract.type_terms import member
from proof_replay_server.graph.terms import Term
from proof_replay_server.languages.javascript.syntax.source import FUNCTIONS
from proof_replay_server.languages.nodes import children_of, first_child, text_of

if TYPE_CHECKING:
    from proof_replay_server.graph.extract.value_terms import ValueTerms

# An initial value of these kinds says more than a declared type does.
_EXACT = FUNCTIONS | {"object", "class", "new_expression", "array"}


class Declarations:
    def __init__(self, values: "ValueTerms", captures: Captures) -> None:
        self._values = values
        self._types = values.types
        self._captures = captures

    def of_binding(self, binding: Binding) -> Term:
        node, steps = binding.node, binding.steps
        match binding.declared:
            case Declared.IMPORT:
                if steps == ("default",):
                    return [t.DEFAULT_EXPORT, specifier_of(node)]
                term: Term = [t.MODULE, specifier_of(node)]
            case Declared.VARIABLE:
                term = self._variable(binding)
            case Declared.PARAMETER:
                term = self._parameter(binding)
            case Declared.LOOP:
                term = [t.ELEMENT, self._values.term(node.child_by_field_name("right"))]
            case Declared.TYPE_PARAMETER:
                return self._types.term(node.child_by_field_name("constraint"))
            case Declared.ITSELF:
                term = None if binding.assigned else self._with_properties(self._itself(node), binding)
            case _:
                return None
        for step in steps:
            term = (
                None
                if step is None or term is None
                else member(term, step)
                if isinstance(step, str)
                else [t.ELEMENT, term]
            )
        return term

    def of_function(self, node: Node) -> Term:
        result, body = None, node.child_by_field_name("body")
        if body and not node.child_by_field_name("return_type") and "generator" not in node.type:
            returned = self._returns[node.id] if body.type == "statement_block" else [body]
            is_fluent = returned and all(value.type == "this" for value in returned)
            result = [t.RECEIVER] if is_fluent else self._values.any_of(list(returned))
            result = (
                [t.PROMISE, result]
                if result is not None and any(c.type == "async" for c in node.children[:3])
                else result
            )
        return self._types.signature(node, self._values.node_ids.get(node.id), result)

    def of_class(self, node: Node) -> Term:
        members: dict[str, Term] = {}
        statics: dict[str, Term] = {}
        declared: dict[str, Term] = {}
        for entry in children_of(node.child_by_field_name("body")):
            own = statics if any(part.type == "static" for part in entry.children) else members
            name = key_name(entry.child_by_field_name("name") or entry.child_by_field_name("property"))
            if entry.type == "method_definition":
                self.add_method(own, entry)
                declared |= self._parameter_properties(entry) if name == "constructor" else {}
            elif entry.type in ("abstract_method_signature", "method_signature"):
                own.setdefault(name, self._types.signature(entry, None))
            elif entry.type.endswith("field_definition"):
                assigned = self._values.assignments.fields[node.id].get(name, []) if own is members else []
                own[name] = self._typed(entry, assigned)
        for name, values in self._values.assignments.fields[node.id].items():
            if name not in members and name not in declared:
                members[name] = self._values.any_of(list(values))
        base, arguments = self._base(node)
        constructor = members.pop("constructor", None)
        return [
            t.CLASS,
            self._values.node_ids.get(node.id, ""),
            constructor,
            base,
            arguments,
            declared | members,
            statics,
        ]

    def add_method(self, members: dict[str, Term], method: Node) -> None:
        words = {child.type for child in method.children}
        name, slot = key_name(method.child_by_field_name("name")), self._values.own_slot(method)
        if "set" not in words:
            members[name] = [t.GETTER, slot] if "get" in words else slot

    def _itself(self, node: Node) -> Term:
        if node.type in ("interface_declaration", "type_alias_declaration"):
            return self._types.declaration(node)
        if node.type == "enum_declaration":
            return [t.DATA, self._values.node_ids.get(node.id, "")]
        if node.type == "internal_module":
            tables = self._values.scopes.tables_of(node.child_by_field_name("body") or node)
            return [
                t.NAMESPACE,
                *({name.decode(): self._values.slot_of(b) for name, b in table.items()} for table in tables),
            ]
        return self._values.own_slot(node)

    def _variable(self, binding: Binding) -> Term:
        if binding.steps and binding.assigned:
            return None
        term = self._typed(binding.node, list(binding.assigned))
        value = binding.node.child_by_field_name("value")
        can_grow = value and (value.type in FUNCTIONS or value.type in ("object", "class", "assignment_expression"))
        return self._with_properties(term, binding) if can_grow and not binding.steps else term

    def _typed(self, node: Node, assigned: Sequence[Node | None]) -> Term:
        """Of a variable or field, which may have a type, an initial value and later ones."""
        declared, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        if declared is None:
            return self._values.any_of([*([value] if value else []), *assigned])
        is_exact = value and value.type in _EXACT and value.named_child_count and not assigned
        exact = self._values.term(value) if is_exact else None
        term = self._types.term(declared)
        return term if exact is None else exact if term is None else [t.BOTH, [exact, term]]

    def _with_properties(self, term: Term, binding: Binding) -> Term:
        fields = self._values.assignments.fields.get(binding.node.id, {}) if binding.node.type in FUNCTIONS else {}
        if not (binding.properties or fields):
            return term
        assigned = {path: self._values.any_of(list(values)) for path, values in (binding.properties or {}).items()}
        members = {path[0]: value for path, value in assigned.items() if len(path) == 1}
        inherited = {path[1]: value for path, value in assigned.items() if len(path) == 2}
        if inherited or fields:
            own = {name: self._values.any_of(list(values)) for name, values in fields.items()}
            members["prototype"] = [t.OBJECT, own | inherited, [members.get("prototype")]]
        return [t.BOTH, [term, [t.OBJECT, members, []]]]

    def _parameter(self, binding: Binding) -> Term:
        function, declared = binding.owner, binding.node.child_by_field_name("type")
        if function is None:
            return None
        default = binding.node.child_by_field_name("value") or binding.node.child_by_field_name("right")
        fallbacks = [*binding.assigned, *([default] if default and default.type == "new_expression" else [])]
        if fallbacks and not declared:
            return None if binding.steps else self._values.any_of([None, *fallbacks])
        expected = None if declared else self._expected_of(function)
        return [
            t.PARAMETER,
            self._types.term(declared),
            expected,
            binding.index,
            self._values.node_ids.get(function.id),
        ]

    def _expected_of(self, node: Node) -> Term:
        """The type that its place asks an expression to have."""
        holder = node.parent
        if holder is None:
            return None
        if holder.type == "arguments" and (call := holder.parent):
            callee = self._values.term(first_child(call))
            is_new = call.type == "new_expression" or text_of(first_child(call)) == "super"
            return None if callee is None else [t.ARGUMENT, callee, is_new, children_of(holder).index(node)]
        if holder.type in ("variable_declarator", "public_field_definition"):
            return self._types.term(holder.child_by_field_name("type"))
        if holder.type in ("return_statement", "arrow_function"):
            function = (
                self._values.scopes.functions.at(holder.start_byte) if holder.type != "arrow_function" else holder
            )
            declared = function and function.child_by_field_name("return_type")
            outer = None if declared or not function else self._expected_of(function)
            return self._types.term(declared) if outer is None else [t.RESULT, outer]
        if holder.type == "pair" and holder.parent:
            return member(self._expected_of(holder.parent), key_name(holder.child_by_field_name("key")))
        if holder.type == "object":
            return member(self._expected_of(holder), key_name(node.child_by_field_name("name")))
        return self._expected_of(holder) if holder.type in ("parenthesized_expression", "ternary_expression") else None

    def _parameter_properties(self, constructor: Node) -> dict[str, Term]:
        return {
            text_of(parameter.child_by_field_name("pattern")): self._typed(parameter, [None])
            for parameter in parameters_of(constructor)
            if is_property(parameter)
        }

    def _base(self, node: Node) -> tuple[Term, list[Term]]:
        heritage = next((child for child in node.named_children if child.type == "class_heritage"), None)
        clause = first_child(heritage) if heritage else None
        if clause and clause.type == "extends_clause":
            return self._values.term(clause.child_by_field_name("value")), self._types.arguments(clause)
        return self._values.term(clause), []

    @cached_property
    def _returns(self) -> defaultdict[int, list[Node]]:
        found: defaultdict[int, list[Node]] = defaultdict(list)
        for statement in self._captures["return"]:
            function = self._values.scopes.functions.at(statement.start_byte)
            found[function.id if function else 0] += children_of(statement)[:1]
        return found
