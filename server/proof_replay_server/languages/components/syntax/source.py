"""A parsed component. Its scripts and the expressions of its template make one syntax tree, each at its own place."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tree_sitter import Node

from proof_replay_server.languages.components.syntax.markup import Element, Markup, MarkupReader
from proof_replay_server.languages.components.syntax.svelte import SvelteTemplate
from proof_replay_server.languages.components.syntax.template import (
    Construct,
    Expression,
    Item,
    Name,
    Opening,
    Region,
    Timing,
    Word,
)
from proof_replay_server.languages.components.syntax.vue import VueTemplate
from proof_replay_server.languages.javascript.syntax.directives import directives
from proof_replay_server.languages.javascript.syntax.source import Source
from proof_replay_server.languages.javascript.syntax.tokens import fingerprint, tokens
from proof_replay_server.languages.nodes import children_of, descendants_of, text_of
from proof_replay_server.model.changes import Span

EXTENSIONS = (".vue", ".svelte")
_GRAMMARS = {b"ts": "typescript", b"typescript": "typescript", b"tsx": "tsx"}
_SCRIPT_LANGUAGES = (b"", b"js", b"jsx", b"javascript", *_GRAMMARS)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_READ_AS_A_STATEMENT = re.compile(rb"(?:\s|//[^\n]*|/\*.*?\*/)*(?:\{|(?:async\s+)?function\b|class\b)", re.DOTALL)
_VARIABLE = re.compile(rb"[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*")
_MACRO_TYPES = """
(call_expression function: (identifier) @macro type_arguments: (_) @types
 (#match? @macro "^define(Props|Emits|Model)$"))
"""
_TYPES = "[(interface_declaration) (type_alias_declaration)] @type"
_STYLE_TOKEN = re.compile(rb"""/\*.*?\*/|(["'])(.*?)\1|[{};,]|[^\s{};,"'/]+|/""", re.DOTALL)
_LAST_SEMICOLON = re.compile(rb";(?:\s|/\*(?:[^*]|\*(?!/))*\*/)*\}")
_STYLE_PROPERTY = re.compile(rb"(?<=[{;])(\s*[\w-]+:)(?=[^{};]*[;}])")


@dataclass
class ScriptBlock:
    span: Span
    # It runs for each instance of the component, and not when the file loads.
    is_for_instances: bool


class ComponentSource(Source):
    keeps_unused_imports = True

    def __init__(self, path: str, content: bytes) -> None:
        self.is_vue = path.endswith(".vue")
        text = content.decode("utf-8-sig", errors="replace").encode()
        self.scripts: list[ScriptBlock] = []
        self.template = Region(0)
        # Styles, custom blocks, the tags around all blocks, and the types that Vue compiles.
        self.other_blocks: list[Word] = []
        # Scripts and templates in a language that is not read, such as Pug.
        self.foreign_blocks: list[Word] = []
        self.names: list[Name] = []
        self.openings: dict[Word, Opening] = {}
        self._left_out: list[Span] = []
        self.markup_error_at: int | None = None
        self.grammar = "javascript"
        try:
            self._read_blocks(MarkupReader(text, is_vue=self.is_vue))
            self.expressions = [item for item in self.template.descendants() if isinstance(item, Expression)]
        except RecursionError:
            self.template, self.expressions, self.markup_error_at = Region(0), [], 0
        super().__init__(path, text, grammar=self.grammar, code=self._code_in(text))
        self.other_blocks += self._compiled_types() if self.is_vue else ()

    def statements_in(self, span: Span) -> list[Node]:
        """An expression's statement may begin with a parenthesis just before it."""
        nodes, starts = self._statements
        start = _off_line_ends(self.bytes, span[0] - 1, -1)
        return nodes[bisect_left(starts, start) : bisect_left(starts, span[1])]

    def line_at(self, byte: int) -> int:
        return self.bytes.count(b"\n", 0, byte) + 1

    def first_error_line(self) -> int | None:
        return super().first_error_line() if self.markup_error_at is None else self.line_at(self.markup_error_at)

    def code_hash(self, *, with_types: bool) -> str:
        if self.first_error_line():
            return fingerprint(self.bytes.split())
        spans = [*(script.span for script in self.scripts), *(expression.span for expression in self.expressions)]
        code = (
            token
            for span in spans
            for token in (b"\x01next", *(t for n in self.statements_in(span) for t in tokens(n, with_types=with_types)))
        )
        words = (word.text for word in (*self.other_blocks, *self.foreign_blocks))
        shape = map(_shape_of, self.template.descendants())
        return fingerprint([*code, *words, *shape, *(directives(self) if with_types else ())])

    def rendered_names(self) -> list[Node]:
        """The components that its template uses, each as the variable that its tag names."""
        statements = (node for name in self.names if name.is_rendered for node in self.statements_in(name.span))
        return [name for statement in statements for name in children_of(statement)]

    @cached_property
    def _statements(self) -> tuple[list[Node], list[int]]:
        nodes = [node for node in children_of(self.root) if node.type != "empty_statement"]
        return nodes, [node.start_byte for node in nodes]

    def _compiled_types(self) -> list[Word]:
        """Vue makes props and events of the types that its macros are given, and of those that these name."""
        if self.grammar == "javascript":
            return []
        used = self.find(_MACRO_TYPES).get("types", [])
        declared = {text_of(node.child_by_field_name("name")): node for node in self.find(_TYPES).get("type", ())}
        for node in used:
            names = (text_of(own) for own in descendants_of(node) if own.type == "type_identifier")
            used += [declared.pop(name) for name in names if name in declared]
        return [Word(fingerprint(tokens(node, with_types=True)).encode(), node.start_byte) for node in used]

    def _read_blocks(self, reader: MarkupReader) -> None:
        self.markup_error_at = reader.error_at
        markup: list[Markup] = []
        for node in reader.root.children:
            if isinstance(node, Element) and (self.is_vue or node.raw):
                self._add_block(node, reader)
                markup += node.children
            elif not self.is_vue:
                markup.append(node)
        builder = VueTemplate(reader.content) if self.is_vue else SvelteTemplate(reader.content)
        self.template = Region(builder.start_of(markup, 0), builder.items(markup))
        self.names = [name for name in builder.names if _VARIABLE.fullmatch(name.variable)]
        self.openings = builder.openings
        self._left_out = builder.left_out if isinstance(builder, SvelteTemplate) else []

    def _add_block(self, block: Element, reader: MarkupReader) -> None:
        language = reader.value_of(block, b"lang")
        attributes = sorted(own.name + b"=" + reader.value_of(block, own.name) for own in block.attributes)
        self.other_blocks.append(Word(b" ".join([b"<" + block.name, *b" ".join(attributes).split()]), block.start))
        if block.raw is None:
            return
        start, text = block.raw[0], reader.content[slice(*block.raw)]
        if block.name == b"script" and language in _SCRIPT_LANGUAGES:
            is_module = block.attribute(b"module") or reader.value_of(block, b"context") == b"module"
            self.scripts.append(
                ScriptBlock(block.raw, bool(block.attribute(b"setup") if self.is_vue else not is_module))
            )
            self.grammar = _GRAMMARS.get(language, self.grammar)
        elif block.name == b"style" and language not in (b"sass", b"styl", b"stylus"):
            self.other_blocks += _style_words(text, start)
        else:
            lines = (Word(line[0].rstrip(), start + line.start()) for line in re.finditer(rb"[^\n]*\S", text))
            (self.foreign_blocks if block.name in (b"script", b"template") else self.other_blocks).extend(lines)

    def _code_in(self, text: bytes) -> bytes:
        """The text with all markup blanked, and a semicolon on each side of each piece of code."""
        code = bytearray(text.translate(_BLANKS) + b"  ")
        pieces = [(script.span, text[slice(*script.span)], False) for script in self.scripts]
        pieces += [(name.span, name.variable, False) for name in self.names]
        for expression in self.expressions:
            own = text[slice(*expression.span)]
            is_value = expression.timing is not Timing.ON_EVENT
            pieces.append((expression.span, own, is_value and bool(_READ_AS_A_STATEMENT.match(own))))
        parentheses: dict[int, int] = {}
        for (start, end), _, needs_parentheses in pieces:
            before, after = _off_line_ends(text, start - 1, -1), _off_line_ends(text, end, 1)
            if needs_parentheses:
                parentheses |= {before: ord("("), after: ord(")")}
                before, after = _off_line_ends(text, before - 1, -1), _off_line_ends(text, after + 1, 1)
            code[before] = code[after] = ord(";")
        for (start, _), own, _ in pieces:
            code[start : start + len(own)] = own
        for place, sign in parentheses.items():
            code[place] = sign
        for start, end in self._left_out:
            code[start:end] = b" " * (end - start)
        return bytes(code[: len(text)])


def _off_line_ends(text: bytes, position: int, step: int) -> int:
    """The nearest place that can be written over without joining two lines."""
    while text[position : position + 1] == b"\n":
        position += step
    return min(position, len(text))


def _style_words(text: bytes, start: int) -> list[Word]:
    # The colon of a property ends a word, with or without a space after it. That of a selector does not.
    ends = [0, *(found.end() for found in _STYLE_PROPERTY.finditer(text)), len(text)]
    found = (token for span in pairwise(ends) for token in _STYLE_TOKEN.finditer(text, *span))
    return [
        Word(b'"' + token[2] if token[1] else token[0], start + token.start())
        for token in found
        if not token[0].startswith(b"/*") and not _LAST_SEMICOLON.match(text, token.start())
    ]


def _shape_of(part: Item | Region) -> bytes:
    if isinstance(part, Word):
        return part.text
    if isinstance(part, Construct):
        return f"\x01{part.key} {[region is None for region in part.regions]}".encode()
    return b"\x01%d" % len(part.items) if isinstance(part, Region) else b"\x01" + part.label
