"""TypeScript's types as terms. Only what can lead to a method or a function is kept."""

from collections.abc import Callable

from tree_sitter import Node

from proof_replay_server.graph import terms as t
from proof_replay_server.graph.extract.scopes import Binding, Declared, Scopes, key_name, parameters_of
from proof_replay_server.graph.terms import Term
from proof_replay_server.languages.javascript.syntax.source import string_value
from proof_replay_server.languages.nodes import children_of, first_child, text_of

_WRAPPERS = frozenset({"type_annotation", "parenthesized_type", "readonly_type", "constraint", "optional_type"})
_COLLECTIONS = frozenset({b"Array", b"ReadonlyArray", b"Set", b"ReadonlySet", b"Iterable", b"IterableIterator"})
_KEEP_MEMBERS = frozenset({b"Readonly", b"Partial", b"Required", b"NonNullable", b"Omit", b"Pick"})
_NOTHING = (b"null", b"undefined", b"void", b"never")


class TypeTerms:
    def __init__(
        self,
        scopes: Scopes,
        node_ids: dict[int, str],
        slot_of: Callable[[Binding], int],
        value_term: Callable[[Node | None], Term],
    ) -> None:
        self._scopes = scopes
        self._node_ids = node_ids
        self._slot_of = slot_of
        self._value_term = value_term

    def term(self, node: Node | None) -> Term:
        while node and node.type in _WRAPPERS:
            node = first_child(node)
        if node is None:
            return None
        match node.type:
            case "type_identifier" | "nested_type_identifier":
                return self._reference(node, [])
            case "generic_type":
                return self._reference(node.child_by_field_name("name"), self.arguments(node))
            case "array_type":
                return _wrapped(t.ARRAY, self.term(first_child(node)))
            case "union_type":
                return _either([self.term(part) for part in children_of(node) if part.text not in _NOTHING])
            case "intersection_type":
                return _wrapped(
                    t.BOTH, [term for term in map(self.term, children_of(node)) if term is not None] or None
                )
            case "function_type":
                return self.signature(node, None)
            case "object_type" | "interface_body":
                return [t.OBJECT, self._members(node), []]
            case "this_type":
                return [t.RECEIVER]
            case "type_query":
                return self._value_term(first_child(node))
            case "lookup_type" if key := string_value((node.named_children[-1].named_children or [node])[0]):
                return member(self.term(first_child(node)), key)
        return None

    def arguments(self, node: Node) -> list[Term]:
        return [self.term(argument) for argument in children_of(node.child_by_field_name("type_arguments"))]

    def signature(self, node: Node, node_id: str | None, result: Term = None) -> Term:
        types = [self.term(parameter.child_by_field_name("type")) for parameter in parameters_of(node)]
        declared = node.child_by_field_name("return_type")
        return [t.FUNCTION, node_id, types, self.term(declared) if declared else result]

    def declaration(self, node: Node) -> Term:
        """Of an interface or a type alias."""
        shape = self.term(node.child_by_field_name("body") or node.child_by_field_name("value"))
        for clause in node.named_children if shape and node.type == "interface_declaration" else ():
            if clause.type == "extends_type_clause":
                shape[2] = [self.term(base) for base in children_of(clause)]
        return [t.ALIAS, self._node_ids.get(node.id, ""), shape]

    def name(self, node: Node | None) -> Term:
        if node and node.type in ("nested_type_identifier", "nested_identifier", "member_expression"):
            return member(self.name(first_child(node)), text_of(node.named_children[-1]))
        binding = node and (self._scopes.find(node, is_type=True) or self._scopes.find(node))
        return self._slot_of(binding) if binding else None

    def _reference(self, name: Node | None, arguments: list[Term]) -> Term:
        binding = self._scopes.find(name, is_type=True) if name and name.type == "type_identifier" else None
        if binding and binding.declared is Declared.TYPE_PARAMETER and binding.owner:
            return [t.VARIABLE, self._node_ids.get(binding.owner.id, ""), binding.index, self._slot_of(binding)]
        if name is None or binding or name.type != "type_identifier":
            target = self.name(name)
            return None if target is None else [t.REFERENCE, target, arguments]
        first, last = (arguments[0], arguments[-1]) if arguments else (None, None)
        return builtin(name.text or b"", first, last)

    def _members(self, body: Node) -> dict[str, Term]:
        members: dict[str, Term] = {}
        for entry in body.named_children:
            if entry.type == "property_signature":
                members[key_name(entry.child_by_field_name("name"))] = self.term(entry.child_by_field_name("type"))
            elif entry.type in ("method_signature", "call_signature"):
                name = key_name(entry.child_by_field_name("name")) or t.CALL_SIGNATURE
                members.setdefault(name, self.signature(entry, None))
        return members


def builtin(name: bytes, first: Term, last: Term) -> Term:
    """A generic type of the language itself, by its first and last argument."""
    if name in _COLLECTIONS:
        return _wrapped(t.ARRAY, first)
    if name in (b"Map", b"WeakMap", b"ReadonlyMap", b"Record"):
        return _wrapped(t.ARRAY, last)
    if name in (b"Promise", b"PromiseLike"):
        return _wrapped(t.PROMISE, first)
    if name in (b"ReturnType", b"InstanceType", b"Awaited"):
        return _wrapped({b"ReturnType": t.RESULT, b"InstanceType": t.INSTANCE, b"Awaited": t.AWAIT}[name], first)
    return first if name in _KEEP_MEMBERS else None


def member(term: Term, name: str) -> Term:
    return None if term is None else [t.MEMBER, term, name]


def _either(terms: list[Term]) -> Term:
    """If one of them is unknown, so is the whole."""
    if not terms or None in terms:
        return None
    return terms[0] if len(terms) == 1 else [t.EITHER, terms]


def _wrapped(tag: str, term: Term) -> Term:
    return None if term is None else [tag, term]
