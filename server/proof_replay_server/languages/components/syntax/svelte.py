"""The regions of a Svelte template."""

import re

from proof_replay_server.languages.components.syntax.brackets import top_level
from proof_replay_server.languages.components.syntax.markup import Attribute, Clause, Element, Markup, Mustache, Text
from proof_replay_server.languages.components.syntax.markup import Block as SvelteBlock
from proof_replay_server.languages.components.syntax.template import (
    Construct,
    Item,
    Name,
    Opening,
    Region,
    TemplateBuilder,
    Timing,
    Word,
)
from proof_replay_server.model.changes import Span

_KEYWORD = re.compile(rb"(else\s+if|\w*)\s*")
_SPECIAL_TAG = re.compile(rb"\s*(@\w+|\.\.\.|(?:let|const)\b)")
_COMPONENT = re.compile(rb"[A-Z].*|[\w$]+\..*|svelte:(?:component|self)")
_TAKES_NO_ATTRIBUTE = re.compile(rb"title|svelte:.*")
_CALLS_A_FUNCTION = re.compile(rb"(?:use|in|out|transition|animate):([\w$.]+)")
_LISTENS = re.compile(rb"on:.*|on[a-z]+")
_OPTIONAL_CALL = re.compile(rb"\?\.(?=\s*\([_ ]*\)\s*$)")
_PLACES_IN_AWAIT = {b"then": 1, b"catch": 2}


class SvelteTemplate(TemplateBuilder):
    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        # The `?.` of each `{@render children?.()}`, which is compiled to no branch.
        self.left_out: list[Span] = []

    def items(self, nodes: list[Markup], parent: bytes = b"") -> list[Item]:
        found: list[Item] = []
        for index, node in enumerate(nodes):
            if isinstance(node, Element):
                found += self._element(node)
            elif isinstance(node, SvelteBlock):
                found += self._block(node.clauses)
            elif isinstance(node, Mustache):
                found += self._tag(node.span, Timing.WITH_REGION, b"{")
            else:
                found += self.text_among(nodes, index, parent)
                if isinstance(node, Text) and (word := self.first_word(node)):
                    self.openings[word] = Opening(word.at, "{@}", "''")
        return found

    def _tag(self, span: Span, timing: Timing, label: bytes) -> list[Item]:
        special = _SPECIAL_TAG.match(self.content, *span)
        if not special:
            return [self.expression(span, timing, label)]
        word, (start, end) = special[1], (special.end(), span[1])
        shown = top_level(self.content, start, end)
        if word in (b"@const", b"const", b"let"):
            sign = re.search(rb"=(?!>)", shown)
            if not sign:
                return self.pattern(span)
            value = self.expression((start + sign.end(), end), Timing.WHEN_READ, word)
            return [*self.pattern((start, start + sign.start())), value]
        if word == b"@render" and (optional := _OPTIONAL_CALL.search(shown)):
            self.left_out.append((start + optional.start(), start + optional.end()))
            word += b"?."
        timing = {b"@attach": Timing.IN_A_DOM, b"...": timing}.get(word, Timing.WITH_REGION)
        return [self.expression((start, end), timing, word)]

    def _block(self, clauses: list[Clause]) -> list[Item]:
        keyword, rest = self._split(clauses[0])
        if keyword == b"if":
            return [self._condition(clauses)]
        if keyword == b"each":
            return [self._loop(clauses, rest)]
        if keyword == b"await":
            return [self._awaiting(clauses, rest)]
        if keyword == b"snippet":
            name = re.split(rb"[\s(<]", self.text(rest))[0].decode()
            return [Construct(f"snippet:{name}", None, [self._region(clauses[0], self.pattern(rest))])]
        return [self.expression(rest, Timing.IN_A_DOM, keyword), *self.items(clauses[0].children)]

    def _condition(self, clauses: list[Clause]) -> Construct:
        first, *others = clauses
        otherwise = None
        if others and self._split(others[0])[0] != b"else":
            otherwise = Region(others[0].head[0] - 2, [self._condition(others)], is_implied=True)
        elif others:
            otherwise = self._region(others[0], [])
        head = self.expression(self._split(first)[1], label=b"if")
        return Construct("if", head, [self._region(first, []), otherwise])

    def _loop(self, clauses: list[Clause], rest: Span) -> Construct:
        start, end = rest
        shown = top_level(self.content, start, end)
        # The last `as`, since the list may have a type assertion.
        split = [*re.finditer(rb"\sas\b", shown)][-1:] or [*re.finditer(rb",", shown)][:1]
        list_end = split[0].start() if split else len(shown)
        key = re.compile(rb"\(([_ ]*)\)\s*$").search(shown, list_end)
        items = self.pattern((start + list_end, start + key.start() if key else end))
        if key:
            items.append(self.expression((start + key.start(1), start + key.end(1)), Timing.IN_A_DOM, b"key"))
        regions = [self._region(clauses[0], items), self._region(clauses[1], []) if clauses[1:] else None]
        return Construct("each", self.expression((start, start + list_end), label=b"each"), regions)

    def _awaiting(self, clauses: list[Clause], rest: Span) -> Construct:
        start, end = rest
        regions: list[Region | None] = [None, None, None]
        short = re.search(rb"\s(then|catch)\b", top_level(self.content, start, end))
        names = self.pattern((start + short.end(), end)) if short else []
        regions[_PLACES_IN_AWAIT[short[1]] if short else 0] = self._region(clauses[0], names)
        for clause in clauses[1:]:
            keyword, pattern = self._split(clause)
            regions[_PLACES_IN_AWAIT.get(keyword, 1)] = self._region(clause, self.pattern(pattern))
        # An empty one renders nothing, and may be compiled to nothing.
        regions = [region if region and region.items else None for region in regions]
        head = self.expression((start, start + short.start() if short else end), label=b"await")
        return Construct("await", head, regions)

    def _split(self, clause: Clause) -> tuple[bytes, Span]:
        found = _KEYWORD.match(self.content, *clause.head)
        return (found[1], (found.end(), clause.head[1])) if found else (b"", clause.head)

    def _region(self, clause: Clause, first: list[Item]) -> Region:
        return Region(clause.head[0] - 2, [*first, *self.items(clause.children)])

    def _element(self, element: Element) -> list[Item]:
        is_component = bool(_COMPONENT.fullmatch(element.name))
        tag = Word(b"<" + element.name, element.start)
        if is_component or element.name == b"slot":
            # A prop may never be read. A block cannot stand before the content of a named slot.
            if not element.attribute(b"slot"):
                self.openings[tag] = Opening(tag.at, "{#if @}{/if}", "false")
        elif not _TAKES_NO_ATTRIBUTE.fullmatch(element.name):
            self.openings[tag] = Opening(tag.at + len(tag.text), " data-proof-replay={@}", "null")
        found: list[Item] = [tag]
        for attribute in element.attributes:
            found += self._attribute(attribute, is_passed_on=is_component or element.name == b"slot")
        if is_component:
            start = element.start + 1
            if b":" not in element.name:
                self.names.append(Name((start, start + len(element.name)), element.name, is_rendered=True))
            found += self._slots(element)
        elif element.name == b"slot":
            found += self._passed("fallback", element.children, element.start)
        else:
            found += self.words(element.raw) if element.raw else self.items(element.children, element.name)
        return [*found, Word(b"</" + element.name, element.start)]

    def _slots(self, component: Element) -> list[Item]:
        snippets: list[Markup] = []
        slots: dict[str, list[Markup]] = {}
        for child in component.children:
            slot = child.attribute(b"slot") if isinstance(child, Element) else None
            if isinstance(child, SvelteBlock) and self._split(child.clauses[0])[0] == b"snippet":
                snippets.append(child)
            else:
                slots.setdefault(self.text(slot.value).decode() if slot and slot.value else "default", []).append(child)
        passed = (self._passed(f"slot:{name}", children, component.start) for name, children in slots.items())
        return [*self.items(snippets), *(item for own in passed for item in own)]

    def _passed(self, key: str, children: list[Markup], start: int) -> list[Item]:
        if all(map(self.is_blank, children)):
            return []
        return [Construct(key, None, [Region(self.start_of(children, start), self.items(children))])]

    def _attribute(self, attribute: Attribute, *, is_passed_on: bool) -> list[Item]:
        name = attribute.name
        if name.startswith(b"let:"):
            return [Word(name, attribute.start), *(self.pattern(attribute.value) if attribute.value else [])]
        timing = Timing.WHEN_READ if is_passed_on else Timing.WITH_REGION
        if action := _CALLS_A_FUNCTION.match(name):
            span = attribute.start + action.start(1), attribute.start + action.end(1)
            self.names.append(Name(span, action[1], is_rendered=False))
            timing = Timing.IN_A_DOM
        elif _LISTENS.fullmatch(name) and (name.startswith(b"on:") or not is_passed_on):
            timing = Timing.AS_LISTENER
        is_one_expression = len(attribute.parts) == 1 and isinstance(attribute.parts[0], Mustache)
        found: list[Item] = [] if is_one_expression else [Word(name + b"=", attribute.start)]
        for part in attribute.parts:
            if isinstance(part, Text):
                # Next to an expression, a space keeps two classes apart.
                found += self.value(name if len(attribute.parts) == 1 else b"", part.span)
            else:
                found += self._tag(part.span, timing, name or self._shorthand(part))
        return found

    def _shorthand(self, tag: Mustache) -> bytes:
        """`{value}` is short for `value={value}`."""
        return self.text(tag.span).strip()
