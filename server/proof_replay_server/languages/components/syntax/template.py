"""A template as both dialects have it: regions that are rendered, or not, apart from the markup around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from proof_replay_server.languages.components.syntax.markup import Comment, Element, Markup, Mustache, Text
from proof_replay_server.model.changes import Span

_WORD = re.compile(rb"\S+")
# Between these, a space shows on the page. Formatters add and remove the others.
_INLINE = frozenset(b"a abbr b button cite code em i img input kbd label mark q s small span strong sub sup u".split())
_KEEPS_SPACING = (b"pre", b"textarea")


class Timing(Enum):
    """When an expression is evaluated."""

    WITH_REGION = auto()
    # Svelte hands a component a getter, which it may never call.
    WHEN_READ = auto()
    # Server rendering leaves it out.
    IN_A_DOM = auto()
    # The same, and its value is a function that an event calls.
    AS_LISTENER = auto()
    # Vue's statements in an attribute, as in `@click="n++"`.
    ON_EVENT = auto()


class Word(NamedTuple):
    """A piece of static markup."""

    text: bytes
    at: int


@dataclass(eq=False)
class Expression:
    span: Span
    timing: Timing = Timing.WITH_REGION
    # The attribute or block that it belongs to. The same code under another label is a change.
    label: bytes = b""


@dataclass(eq=False)
class Region:
    at: int
    items: list["Item"] = field(default_factory=list)
    # The way to an `else if`, which holds nothing but that.
    is_implied: bool = False

    def descendants(self) -> Iterator["Item | Region"]:
        for item in self.items:
            yield item
            if isinstance(item, Construct):
                yield from item.descendants()


@dataclass(eq=False)
class Construct:
    """A condition, a loop, or content that another component may render."""

    # The recorder finds its compiled form by this, and by its place among those of its region with the same key.
    key: str
    head: Expression | None
    # Each has a fixed place: for a condition, the second is the `else`.
    regions: list[Region | None]
    # For the content of a tag such as `my-map`, which the project may have declared to be no component of Vue's.
    custom_tag: str = ""

    def descendants(self) -> Iterator["Item | Region"]:
        yield from filter(None, [self.head])
        for region in filter(None, self.regions):
            yield region
            yield from region.descendants()


Item = Word | Expression | Construct


class Name(NamedTuple):
    """A variable of the script that markup uses without an expression, as in `<price-tag>`."""

    span: Span
    # No longer than its span.
    variable: bytes
    is_rendered: bool


class Opening(NamedTuple):
    """A place in static markup for an expression that changes nothing on the page."""

    at: int
    # `@` stands for the expression.
    markup: str
    # What the expression must give.
    value: str


class TemplateBuilder:
    """What the dialects share."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.names: list[Name] = []
        # Each is evaluated when its word is rendered.
        self.openings: dict[Word, Opening] = {}

    def text(self, span: Span) -> bytes:
        return self.content[span[0] : span[1]]

    def words(self, span: Span) -> list[Item]:
        return [Word(found[0], found.start()) for found in _WORD.finditer(self.content, *span)]

    def pattern(self, span: Span) -> list[Item]:
        """Parameters and the like, without what a formatter may change."""
        text = re.sub(rb"[\s()]|,(?=\s*[})\]])", b"", self.text(span)).replace(b"'", b'"')
        return [Word(text, span[0])] if text else []

    def value(self, name: bytes, span: Span) -> list[Item]:
        if name in (b"class", b"style", b"srcset", b"sizes"):
            return self.words(span)
        return [Word(self.text(span).replace(b"\r\n", b"\n"), span[0])]

    def expression(self, span: Span, timing: Timing = Timing.WITH_REGION, label: bytes = b"") -> Expression:
        text = self.text(span)
        start = span[0] + len(text) - len(text.lstrip())
        return Expression((start, start + len(text.strip())), timing, label)

    def text_among(self, siblings: list[Markup], index: int, parent: bytes) -> list[Item]:
        text = siblings[index]
        if not isinstance(text, Text):
            return []
        if parent in _KEEPS_SPACING:
            return self.value(b"", text.span)
        words, whole = self.words(text.span), self.text(text.span)
        follows = index > 0 and _is_inline(siblings[index - 1])
        precedes = index + 1 < len(siblings) and _is_inline(siblings[index + 1])
        if not words:
            return [Word(b" ", text.span[0])] if follows and precedes else []
        before = [Word(b" ", text.span[0])] if follows and whole[:1].isspace() else []
        after = [Word(b" ", text.span[0] + len(whole.rstrip()))] if precedes and whole[-1:].isspace() else []
        return [*before, *words, *after]

    def first_word(self, text: Text) -> Word | None:
        found = _WORD.search(self.content, *text.span)
        return found and Word(found[0], found.start())

    def is_blank(self, node: Markup) -> bool:
        return isinstance(node, Comment) or (isinstance(node, Text) and self.text(node.span).isspace())

    def start_of(self, nodes: list[Markup], otherwise: int) -> int:
        first = next((node for node in nodes if not self.is_blank(node)), None)
        if isinstance(first, Text):
            return first.span[1] - len(self.text(first.span).lstrip())
        return first.start if isinstance(first, Element) else otherwise


def _is_inline(node: Markup) -> bool:
    return isinstance(node, Mustache) or (isinstance(node, Element) and node.name in _INLINE)
