"""A file's expressions as terms. A term is made only when something asks for it, so unused locals cost nothing."""

from collections.abc import Callable

from tree_sitter import Node

from proof_replay_server.graph import terms as t
from proof_replay_server.graph.extract.assignments import Assignments, class_of
from proof_replay_server.graph.extract.captures import Captures
from proof_replay_server.graph.extract.declarations import Declarations
from proof_replay_server.graph.extract.scopes import Binding, Scopes, key_name
from proof_replay_server.graph.extract.type_terms import TypeTerms, builtin, member
from proof_replay_server.graph.terms import Term
from proof_replay_server.languages.javascript.syntax.misreadings import true_type
from proof_replay_server.languages.javascript.syntax.source import FUNCTIONS, string_value
from proof_replay_server.languages.nodes import children_of, first_child, text_of

# Calls whose result depends on their arguments in a way that is followed.
_ARGUMENTS_MATTER = frozenset({b"route", b"basePath", b"create", b"assign", b"freeze", b"memo", b"forwardRef", b"fp"})
_ARGUMENTS_MATTER |= {b"useCallback", b"lazy", b"fastifyPlugin", b"defineEventHandler", b"eventHandler"}
_GLOBALS = frozenset({b"fetch", b"Object", b"$fetch", b"useFetch", b"defineEventHandler", b"eventHandler"})
_CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
_FIRST_CHILD = frozenset({"parenthesized_expression", "non_null_expression", "satisfies_expression", "jsx_expression"})
_FIRST_CHILD |= {"instantiation_expression"}
_FALLBACKS = ("||", "??", "||=", "??=")
_MOST_ITEMS = 500
_TEXT_LENGTH = 200


class ValueTerms:
    def __init__(self, captures: Captures, scopes: Scopes, node_ids: dict[int, str]) -> None:
        self.scopes = scopes
        self.node_ids = node_ids
        self.assignments = Assignments(captures["assignment"], scopes)
        self.types = TypeTerms(scopes, node_ids, self.slot_of, self.term)
        self.slots: list[Term] = []
        self._declarations = Declarations(self, captures)
        self._node_slots: dict[int, int | None] = {}
        self._global_slots: dict[str, int] = {}
        self._unbuilt: list[tuple[int, Callable[[], Term]]] = []

    def finish_slots(self) -> None:
        """Slots are filled in afterwards, since they may refer to one another."""
        while self._unbuilt:
            slot, build = self._unbuilt.pop()
            try:
                self.slots[slot] = build()
            except RecursionError:
                self.slots[slot] = None

    def slot_of(self, binding: Binding) -> int:
        if binding.slot is None:
            binding.slot = self._reserve(lambda: self._declarations.of_binding(binding))
        return binding.slot

    def term(self, node: Node | None) -> Term:
        if node is None:
            return None
        kind = node.type
        if kind == "identifier" or kind == "shorthand_property_identifier":
            binding = self.scopes.find(node)
            return self.slot_of(binding) if binding else [t.GLOBAL, text_of(node)] if node.text in _GLOBALS else None
        if kind == "member_expression" or kind == "nested_identifier":
            name = text_of(node.children[-1])
            if name in self.assignments.globals and self.assignments.global_name(node):
                return self._global_slot(name)
            holder = self.term(first_child(node))
            return None if holder is None else [t.MEMBER, holder, name]
        if kind == "call_expression" or kind == "new_expression":
            return self._call(node)
        if kind == "this" or kind == "super":
            return self._this(node)
        if kind in FUNCTIONS or kind in _CLASSES or kind == "object":
            return self.own_slot(node)
        if kind in _FIRST_CHILD:
            return self.term(next(iter(children_of(node)), None))
        return self._rarer_term(node, kind)

    def own_slot(self, node: Node) -> int:
        """That of a function, class or object literal."""
        slot = self._node_slots.get(node.id)
        if slot is None:
            slot = self._node_slots[node.id] = self._reserve(lambda: self._literal(node))
        return slot

    def arguments(self, call: Node) -> list[Term]:
        """A call among them keeps its own arguments, which may be the function that it wraps."""
        return [
            [t.CALL, self.term(first_child(given)), self.arguments(given)]
            if given.type == "call_expression"
            and given.named_children[0].text not in (b"require", b"import")
            and given.named_children[0].type == "identifier"
            and children_of(given.child_by_field_name("arguments"))
            else self.term(given)
            for given in children_of(call.child_by_field_name("arguments"))
        ]

    def _reserve(self, build: Callable[[], Term]) -> int:
        self._unbuilt.append((len(self.slots), build))
        self.slots.append(None)
        return len(self.slots) - 1

    def _global_slot(self, name: str) -> int:
        if name not in self._global_slots:
            self._global_slots[name] = self._reserve(lambda: self.any_of(list(self.assignments.globals[name])))
        return self._global_slots[name]

    def _literal(self, node: Node) -> Term:
        if node.type in FUNCTIONS:
            return self._declarations.of_function(node)
        if node.type in _CLASSES:
            return self._declarations.of_class(node)
        members: dict[str, Term] = {}
        spreads: list[Term] = []
        for entry in node.named_children[:_MOST_ITEMS]:
            if entry.type == "pair":
                members[key_name(entry.child_by_field_name("key"))] = self.term(entry.child_by_field_name("value"))
            elif entry.type == "method_definition":
                self._declarations.add_method(members, entry)
            elif entry.type == "shorthand_property_identifier":
                members[text_of(entry)] = self.term(entry)
            elif entry.type == "spread_element":
                spreads.insert(0, self.term(first_child(entry)))
        return [t.OBJECT, members, spreads]

    def _call(self, node: Node) -> Term:
        """Its slot gives the result an identity, as a router needs."""
        if node.id not in self._node_slots:
            term = self._result(node)
            self._node_slots[node.id] = None if term is None else len(self.slots)
            self.slots += [] if term is None else [term]
        return self._node_slots[node.id]

    def _result(self, node: Node) -> Term:
        if node.id in self.node_ids and self.node_ids[node.id].startswith("data:"):
            return [t.DATA, self.node_ids[node.id]]
        function = first_child(node)
        if function is None:
            return None
        callee = self.term(function)
        if node.type == "new_expression":
            given = self.types.arguments(node)
            if callee is None:
                return builtin(function.text or b"", given[0], given[-1]) if given else None
            return [t.NEW, callee, None, given]
        if callee is None:
            specifier = imported_by(node)
            is_dynamic = function.type == "import"
            return (
                None if not specifier else [t.PROMISE, [t.MODULE, specifier]] if is_dynamic else [t.MODULE, specifier]
            )
        name = function.children[-1].text if function.type == "member_expression" else function.text
        if name == b"require" and (specifier := imported_by(node)):
            return [t.MODULE, specifier]
        return [t.CALL, callee, self.arguments(node) if name in _ARGUMENTS_MATTER else None]

    def _rarer_term(self, node: Node, kind: str) -> Term:
        match kind:
            case "string" | "template_string":
                return self._text(node)
            case "unary_expression" if true_type(node) == "await_expression":
                return None if (inner := self.term(first_child(node))) is None else [t.AWAIT, inner]
            case "await_expression" | "subscript_expression":
                inner = self.term(first_child(node))
                if inner is None or kind == "await_expression":
                    return None if inner is None else [t.AWAIT, inner]
                index = node.child_by_field_name("index")
                return [t.MEMBER, inner, key] if (key := string_value(index)) else [t.ELEMENT, inner]
            case "as_expression" | "type_assertion":
                return self._asserted(node)
            case "ternary_expression":
                return self.any_of([node.child_by_field_name(arm) for arm in ("consequence", "alternative")])
            case "binary_expression" | "augmented_assignment_expression":
                return self._binary(node)
            case "assignment_expression" | "sequence_expression":
                return self.term(node.named_children[-1])
            case "array":
                return [t.LIST, [self.term(item) for item in children_of(node)[:_MOST_ITEMS]]]
            case "spread_element":
                return self.term(first_child(node))
            case "jsx_element" | "jsx_self_closing_element":
                tag = node.child_by_field_name("open_tag") or node
                return [t.JSX, self.component(tag)]
        return None

    def any_of(self, nodes: list[Node | None]) -> Term:
        terms = [self.term(node) for node in nodes if node is None or node.type not in ("null", "undefined")]
        # Only an object that was made is followed past an unknown option, so these need not be stored.
        if not terms or (None in terms and all(term is None or _is_literal(term) for term in terms)):
            return None
        return terms[0] if len(terms) == 1 else [t.CHOICE, terms]

    def component(self, tag: Node) -> Term:
        name = tag.child_by_field_name("name")
        is_element = name is None or (name.type == "identifier" and (name.text or b"")[:1].islower())
        return None if is_element else self.term(name)

    def _binary(self, node: Node) -> Term:
        if node.id in self.node_ids:
            return [t.DATA, self.node_ids[node.id]]
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        operator = text_of(node.child_by_field_name("operator"))
        if operator == "+":
            return [t.TEXT, [[self.term(left)], [self.term(right)]]]
        if operator in _FALLBACKS:
            # The global object is where a singleton is kept, so what is found there is what the other side made.
            return self.term(right) if self.assignments.global_name(left) else self.any_of([left, right])
        return self.term(right) if operator == "&&" else None

    def _asserted(self, node: Node) -> Term:
        parts = children_of(node)
        if node.type == "type_assertion":
            return self.types.term(first_child(parts[0]))
        # A cast does not change which function it is.
        if len(parts) < 2 or parts[0].type in ("parenthesized_expression", "object"):
            inner = first_child(parts[0]) if parts[0].type == "parenthesized_expression" else parts[0]
            if len(parts) < 2 or (inner and inner.type in (*FUNCTIONS, "object")):
                return self.term(parts[0])
        return self.types.term(parts[1])

    def _text(self, node: Node) -> Term:
        if node.end_byte - node.start_byte > _TEXT_LENGTH:
            return None
        parts = [
            [self.term(first_child(part))] if part.type == "template_substitution" else text_of(part)
            for part in node.named_children
        ]
        return [t.TEXT, parts]

    def _this(self, node: Node) -> Term:
        holder = self.assignments.this_holder(node)
        if holder is None:
            return None
        if owner := class_of(holder):
            is_static = holder.type == "class_static_block" or any(part.type == "static" for part in holder.children)
            if node.type == "super":
                return [t.SUPER, self.own_slot(owner), is_static]
            return self.own_slot(owner) if is_static else [t.INSTANCE, self.own_slot(owner)]
        first = first_child(listing) if (listing := holder.child_by_field_name("parameters")) else None
        if first and text_of(first.child_by_field_name("pattern")) == "this":
            return self.types.term(first.child_by_field_name("type"))
        around = holder.parent
        around = around.parent if around and around.type == "pair" else around
        if around and around.type == "object":
            return self.own_slot(around)
        target = around.child_by_field_name("left") if around and around.type == "assignment_expression" else None
        if target and target.type == "member_expression":
            return self.term(first_child(target))
        name = holder.child_by_field_name("name") if holder.type == "function_declaration" else None
        return member(self.term(name), "prototype")


def _is_literal(term: Term) -> bool:
    return type(term) is list and term[0] in (t.TEXT, t.LIST, t.JSX)


def imported_by(call: Node) -> str:
    """The specifier, if this is `require("x")` or `import("x")`."""
    function, arguments = first_child(call), call.child_by_field_name("arguments")
    if function is None or arguments is None or function.text not in (b"require", b"import"):
        return ""
    return string_value(next(iter(children_of(arguments)), None)) or ""
