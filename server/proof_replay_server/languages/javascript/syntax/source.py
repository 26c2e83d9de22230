"""A parsed file. Broken source is normal input: tree-sitter keeps what it can read."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from tree_sitter import Node, QueryCursor

from proof_replay_server.languages.javascript.syntax.grammars import compiled_query, grammar_for
from proof_replay_server.languages.javascript.syntax.parsing import parse
from proof_replay_server.languages.javascript.syntax.type_arguments import hidden_type_arguments
from proof_replay_server.languages.nodes import children_of, descendants_of, line_of, text_of
from proof_replay_server.model.changes import Span

FUNCTION_DECLARATIONS = frozenset({"function_declaration", "generator_function_declaration"})
FUNCTIONS = FUNCTION_DECLARATIONS | {"function_expression", "generator_function", "arrow_function", "method_definition"}
VARIABLE_DECLARATIONS = frozenset({"lexical_declaration", "variable_declaration", "using_declaration"})

_MULTIBYTE_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]+")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_CONTROL_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Source:
    # TypeScript drops an import whose names are never used as values.
    keeps_unused_imports = False

    def __init__(self, path: str, content: bytes, *, grammar: str = "", code: bytes | None = None) -> None:
        """`code` is for a file that is not all code: its text, with the rest blanked."""
        self.path = path
        self.grammar = grammar or grammar_for(path)
        # Decoded as Node decodes it, so that offsets agree.
        self.bytes = content.decode("utf-8-sig", errors="replace").encode()
        reading = parse(self.grammar, self.bytes if code is None else code)
        self.root = reading.root
        self._repairs = reading.repairs

    def find(self, query: str) -> dict[str, list[Node]]:
        """Each capture's nodes, in source order."""
        captures = self.find_unordered(query)
        return {
            name: sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)) for name, nodes in captures.items()
        }

    def find_unordered(self, query: str) -> dict[str, list[Node]]:
        return QueryCursor(compiled_query(self.grammar, query)).captures(self.root)

    def hidden_type_names(self) -> list[Node]:
        """The names in those type arguments that had to be kept out of the tree. They belong to a tree of their own."""
        root = hidden_type_arguments(self.bytes, self._repairs)
        return [node for node in descendants_of(root) if node.type == "type_identifier"] if root else []

    def offset(self, byte: int) -> int:
        """tree-sitter counts UTF-8 bytes; V8 and source maps count UTF-16 units."""
        ends, surplus = self._multibyte
        return byte - surplus[bisect_right(ends, byte)] if ends else byte

    def span(self, node: Node) -> Span:
        return self.offset(node.start_byte), self.offset(node.end_byte)

    def first_error_line(self) -> int | None:
        node = self.root
        if not node.has_error:
            return None
        while not node.is_error and (inner := next((child for child in node.children if child.has_error), None)):
            node = inner
        return line_of(node)

    @cached_property
    def _multibyte(self) -> tuple[list[int], list[int]]:
        found = [] if self.bytes.isascii() else list(_MULTIBYTE_CHARACTER.finditer(self.bytes))
        surplus = accumulate((1 if len(match[0]) == 2 else 2 for match in found), initial=0)
        return [match.end() for match in found], list(surplus)


def unwrapped(node: Node) -> Node:
    """The expression inside any parentheses and type assertions."""
    wrappers = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
    while node.type in wrappers and (inner := children_of(node)):
        node = inner[0]
    return node


def string_value(node: Node | None) -> str | None:
    """The value of a string literal, or of a template with no substitution."""
    if node is None or node.type not in ("string", "template_string"):
        return None
    text = text_of(node)
    if "${" in text and any(child.type == "template_substitution" for child in node.named_children):
        return None
    return unescape(text[1:-1])


def unescape(text: str) -> str:
    if text.isascii() and "\\" not in text and "\r" not in text:
        return text

    def character(match: re.Match[str]) -> str:
        code = match[1] or match[2] or match[3]
        return chr(int(code, 16)) if code else _CONTROL_ESCAPES.get(match[4], match[4])

    units = _ESCAPE.sub(character, text.replace("\r\n", "\n")).encode("utf-16", "surrogatepass")
    return units.decode("utf-16", "replace")
