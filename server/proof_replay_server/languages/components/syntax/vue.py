"""The regions of a Vue template."""

import re

from proof_replay_server.languages.components.syntax.markup import Attribute, Element, Markup, Mustache, Text
from proof_replay_server.languages.components.syntax.native_tags import NATIVE_TAGS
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

_CONDITIONS = (b"v-if", b"v-else-if", b"v-else")
_SHORTHANDS = {b"@": b"v-on:", b":": b"v-bind:", b".": b"v-bind.prop:", b"#": b"v-slot:"}
_ON_THE_SERVER = re.compile(rb"v-(bind|model|show|text|html)\b")
_BUILT_IN_DIRECTIVE = re.compile(rb"v-(bind|model|show|text|html|on|once|memo|cloak|pre)(?![\w-])")
# These always render their content, and the server's compiler leaves nothing of them.
_WRAPPERS = frozenset({b"transition", b"transitiongroup", b"keepalive", b"teleport"})
_LOOP = re.compile(rb"(.*?)\s+(?:in|of)\s+(\S.*)", re.DOTALL)
# Vue calls the value of these, and runs any other handler as statements.
_PATH = re.compile(
    rb"[\s(]*[\w$\x80-\xff]+(?:!?\s*(?:\??\.\s*[\w$\x80-\xff]+|(?:\?\.)?\[[^\]]*\]))*!?(?:\s+as\s+[\w$.<>]+)?[\s)]*"
)
_FUNCTION = re.compile(
    rb"\s*(?:async\s*)?(?:(?:\((?:[^()]|\([^()]*\))*\)\s*(?::[^=]+)?|[\w$]+\s*)=>|function\b)", re.DOTALL
)


class VueTemplate(TemplateBuilder):
    def items(self, nodes: list[Markup], parent: bytes = b"") -> list[Item]:
        found: list[Item] = []
        # The condition that a `v-else` would continue.
        condition: Construct | None = None
        for index, node in enumerate(nodes):
            if isinstance(node, Element) and (directive := node.attribute(*_CONDITIONS)):
                condition = self._add_branch(node, directive, condition, found)
                continue
            condition = condition if self.is_blank(node) else None
            if isinstance(node, Element):
                found += self._repeated(node)
            elif isinstance(node, Mustache):
                found.append(self.expression(node.span, label=b"{{"))
            else:
                found += self.text_among(nodes, index, parent)
                if isinstance(node, Text) and (word := self.first_word(node)):
                    # Vue would drop the space before the word, if it were parted from it.
                    self.openings[word] = Opening(node.span[0], "{{@}}", "''")
        return found

    def _add_branch(
        self, element: Element, directive: Attribute, previous: Construct | None, found: list[Item]
    ) -> Construct | None:
        body = Region(element.start, self._repeated(element))
        if previous and directive.name == b"v-else":
            previous.regions[1] = body
            return None
        head = self.expression(directive.value, label=b"if") if directive.value else None
        condition = Construct("if", head, [body, None])
        if previous and directive.name == b"v-else-if":
            previous.regions[1] = Region(element.start, [condition], is_implied=True)
        else:
            found.append(condition)
        return condition

    def _repeated(self, element: Element) -> list[Item]:
        directive = element.attribute(b"v-for")
        loop = _LOOP.match(self.content, *directive.value) if directive and directive.value else None
        if not loop:
            return self._element(element)
        body = Region(element.start, [*self.pattern(loop.span(1)), *self._element(element)])
        return [Construct("each", self.expression(loop.span(2), label=b"each"), [body])]

    def _element(self, element: Element) -> list[Item]:
        if element.attribute(b"v-pre"):
            return self._verbatim(element)
        slot = _slot_directive(element)
        if element.name == b"template" and slot:
            return [self._slot(slot, element, element.children)]
        attributes = [item for attribute in element.attributes for item in self._attribute(attribute)]
        tag = Word(b"<" + element.name, element.start)
        if element.name != b"template" and not _is_wrapper(element):
            self.openings[tag] = Opening(tag.at + len(tag.text), ' v-bind="@"', "{}")
        return [tag, *attributes, *self._content(element), _end_of(element)]

    def _content(self, element: Element) -> list[Item]:
        children = element.children
        has_content = any(not (isinstance(child, Text) and self.is_blank(child)) for child in children)
        if element.name == b"slot":
            fallback = Region(self.start_of(children, element.start), self.items(children))
            return [Construct("fallback", None, [fallback])] if has_content else []
        if element.name in NATIVE_TAGS or _is_wrapper(element):
            return self.words(element.raw) if element.raw else self.items(children, element.name)
        start = element.start + 1
        self.names.append(Name((start, start + len(element.name)), _capitalised(element.name), is_rendered=True))
        if slot := _slot_directive(element):
            return [self._slot(slot, element, children)]
        named = [child for child in children if _is_slot_template(child)]
        rest = [child for child in children if not _is_slot_template(child)]
        has_default = not all(map(self.is_blank, rest)) if named else has_content
        return [*self.items(named), *([self._slot(None, element, rest)] if has_default else [])]

    def _slot(self, directive: Attribute | None, element: Element, children: list[Markup]) -> Construct:
        name = _long_form(directive.name).partition(b":")[2] if directive else b""
        parameters = self.pattern(directive.value) if directive and directive.value else []
        at = element.start if directive else self.start_of(children, element.start)
        region = Region(at, [Word(b"#" + (name or b"default"), at), *parameters, *self.items(children)])
        key = "slot:" + ("" if name.startswith(b"[") else name.decode() or "default")
        return Construct(key, None, [region], element.name.decode() if b"-" in element.name and not directive else "")

    def _attribute(self, attribute: Attribute) -> list[Item]:
        name, value = _long_form(attribute.name), attribute.value
        if name in (*_CONDITIONS, b"v-for") or name.startswith(b"v-slot"):
            return []
        if not name.startswith(b"v-") or not value or self.text(value).isspace():
            self._note_directive(attribute)
            return [Word(name + b"=", attribute.start), *(self.value(name, value) if value else [])]
        self._note_directive(attribute)
        timing = Timing.WITH_REGION if _ON_THE_SERVER.match(name) else Timing.IN_A_DOM
        if name.startswith(b"v-on:"):
            is_value = _PATH.fullmatch(self.content, *value) or _FUNCTION.match(self.content, *value)
            timing = Timing.AS_LISTENER if is_value else Timing.ON_EVENT
        return [self.expression(value, timing, name)]

    def _note_directive(self, attribute: Attribute) -> None:
        name = re.split(rb"[:.]", attribute.name)[0]
        if name.startswith(b"v-") and not _BUILT_IN_DIRECTIVE.match(name):
            span = attribute.start, attribute.start + len(name)
            self.names.append(Name(span, b"v" + _capitalised(name[2:]), is_rendered=False))

    def _verbatim(self, node: Markup) -> list[Item]:
        if not isinstance(node, Element):
            return self.words(node.span) if isinstance(node, Text) else []
        found: list[Item] = [Word(b"<" + node.name, node.start)]
        for attribute in node.attributes:
            found += [Word(attribute.name, attribute.start), *(self.words(attribute.value) if attribute.value else [])]
        return [*found, *(item for child in node.children for item in self._verbatim(child)), _end_of(node)]


def _is_wrapper(element: Element) -> bool:
    return element.name.replace(b"-", b"").lower() in _WRAPPERS


def _end_of(element: Element) -> Word:
    return Word(b"</" + element.name, element.start)


def _long_form(name: bytes) -> bytes:
    return _SHORTHANDS.get(name[:1], name[:1]) + name[1:]


def _slot_directive(element: Element) -> Attribute | None:
    return next((own for own in element.attributes if _long_form(own.name).startswith(b"v-slot")), None)


def _is_slot_template(node: Markup) -> bool:
    return isinstance(node, Element) and node.name == b"template" and _slot_directive(node) is not None


def _capitalised(name: bytes) -> bytes:
    return b"".join(part[:1].upper() + part[1:] for part in name.split(b"-"))
