"""Writes probes into the source itself, for code that the recorder cannot see run.

Each is a plain call, which any compiler and minifier keeps in its place.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from proof_replay_server.languages.javascript.syntax.source import FUNCTION_DECLARATIONS, Source, unwrapped
from proof_replay_server.languages.javascript.units.operands import conditional_parts
from proof_replay_server.languages.nodes import children_of, descendants_of, text_of
from proof_replay_server.model.challenge import CHANNEL_PLACEHOLDER, ProbedSource
from proof_replay_server.model.changes import Detection, Span
from proof_replay_server.model.evidence import MODULE_LOADED

# A probe may undo a narrowing of types, and a build must not fail for that.
UNCHECKED = "// @ts-nocheck\n"
# Svelte's compiler knows these only where they stand alone.
_RUNES = (b"$state", b"$derived", b"$bindable")
# So the probe goes into their argument. That of `$derived` is evaluated only when something reads it.
_RUNES_WITH_A_VALUE = ("$state", "$state.raw", "$derived", "$bindable")
_CASES = ("switch_case", "switch_default")
_LISTS = ("program", "statement_block", *_CASES)
_BODIES = ("body", "consequence")
_FIELDS = ("field_definition", "public_field_definition")
# Nothing happens where these stand.
_NEVER_RUN = FUNCTION_DECLARATIONS | {"import_statement", "empty_statement", "statement_block"}
_NEVER_RUN |= {"ambient_declaration", "interface_declaration", "type_alias_declaration"}
# It is a declaration, so that it exists as soon as its module does. Globals are read through `Reflect`, where no
# bundler replaces them. A probe reports again after a while, so that a later test gets the credit too.
_REPORTER = """
function NAME(offset) {
  const get = (name) => Reflect.get(globalThis, name);
  const state = NAME.state || (NAME.state = { last: {}, id: Math.random().toString(36).slice(2) });
  const now = Date.now();
  if (Math.abs(now - state.last[offset]) < 200) return;
  state.last[offset] = now;
  const { mark, file, url } = CHANNEL;
  const line = (place) => [mark, "FILE", offset, state.id, place].join("_");
  try {
    return get("process").getBuiltinModule("fs").writeFileSync(file, line("other") + "\\n", { flag: "r+" });
  } catch (_) {}
  const isBrowser = Boolean(get("XMLHttpRequest") || get("importScripts"));
  const address = url + line(isBrowser ? "browser" : "other");
  try {
    const request = new (get("XMLHttpRequest"))();
    request.open("POST", address, false);
    return request.send();
  } catch (_) {}
  try {
    if (!isBrowser) get("console").error(line("other"));
  } catch (_) {
    if (get("console")) get("console").log(line("other"));
  }
  try {
    get("fetch")(address, { method: "POST", mode: "no-cors", keepalive: true }).catch(() => {});
  } catch (_) {}
}
"""


class Site(NamedTuple):
    # The byte that stands for it in a unit's spans.
    place: int
    # The bytes at which its two texts go. `@` in the first is the probe.
    start: int
    end: int
    opening: str
    closing: str = ""


def with_probes(source: Source, wanted: Iterable[Detection], number: int) -> ProbedSource | None:
    if source.first_error_line():
        return None
    probes, first = SourceProbes(source, number), source.root.child(0)
    probes.add_for(wanted, list(sites_in(source.root)))
    if first and first.type == "hash_bang_line":
        probes.add_first(first.end_byte, f"\n{UNCHECKED}")
    else:
        probes.add_first(0, UNCHECKED)
    probes.add_last(len(source.bytes), probes.reporter())
    return probes.written()


class SourceProbes:
    """The texts to insert into one file."""

    def __init__(self, source: Source, number: int) -> None:
        self._source = source
        self._number = number
        self.name = f"proofReplay{number}"
        # Those that some probe reports.
        self.offsets: set[int] = set()
        # Each begins with its byte. There, what ends closes from the inside out, and then what begins opens.
        self._insertions: list[tuple[int, int, int, int, str]] = []

    def call(self, offset: int) -> str:
        self.offsets.add(offset)
        return f"{self.name}({offset})"

    def reporter(self) -> str:
        """The function that the probes call, after a probe for the loading of the file."""
        text = _REPORTER.replace("NAME", self.name).replace("FILE", str(self._number))
        return f"\n;{self.name}({MODULE_LOADED});{text.replace('CHANNEL', CHANNEL_PLACEHOLDER)}"

    def add_for(self, wanted: Iterable[Detection], sites: list[Site]) -> None:
        source = self._source
        for index, site in enumerate(_chosen(source, sites, wanted)):
            opening = site.opening.replace("@", self.call(source.offset(site.place)))
            extent = site.end if site.closing else len(source.bytes)
            self._insertions += [
                (site.end, 0, -site.start, -index, site.closing),
                (site.start, 1, -extent, index, opening),
            ]

    def add_around(self, span: Span, opening: str, closing: str) -> None:
        """Outside any probe with the same bytes."""
        start, end = span
        self._insertions += [(start, 1, -end, -1, opening), (end, 0, -start, 1, closing)]

    def add_first(self, byte: int, text: str) -> None:
        self._insertions.append((byte, -1, 0, 0, text))

    def add_last(self, byte: int, text: str) -> None:
        self._insertions.append((byte, 2, 0, 0, text))

    def written(self) -> ProbedSource:
        content, parts, position = self._source.bytes, [], 0
        for byte, *_, text in sorted(self._insertions):
            parts += [content[position:byte], text.encode()]
            position = byte
        return ProbedSource(b"".join([*parts, content[position:]]), tuple(sorted(self.offsets)))


def _chosen(source: Source, sites: list[Site], wanted: Iterable[Detection]) -> list[Site]:
    """For each unit, the sites in the first of its lists of spans that has any."""
    offsets = sorted(source.offset(site.place) for site in sites)

    def within(spans: tuple[Span, ...]) -> list[int]:
        return [own for start, end in spans for own in offsets[bisect_left(offsets, start) : bisect_left(offsets, end)]]

    chosen = {offset for detection in wanted for offset in next(filter(None, map(within, detection.choices())), ())}
    return [site for site in sites if source.offset(site.place) in chosen]


def sites_in(root: Node) -> Iterator[Site]:
    for node in descendants_of(root):
        field = node.child_by_field_name
        if node.type == "statement_block":
            first = next((own for own in children_of(node) if not _is_directive(own)), node.children[-1])
            yield Site(node.start_byte, first.start_byte, first.start_byte, ";@;")
        elif node.type in _CASES:
            colon = next((own.end_byte for own in node.children if own.type == ":"), None)
            yield from [Site(node.start_byte, colon, colon, "@;")] if colon else ()
        if node.type in _LISTS or node.type == "else_clause":
            yield from _of_statements(children_of(node))
        elif node.type.endswith("_statement"):
            yield from _of_statements(filter(None, map(field, _BODIES)))
        value = field("body") if node.type == "arrow_function" else field("value") if node.type in _FIELDS else None
        if node.type == "call_expression" and text_of(field("function")) in _RUNES_WITH_A_VALUE:
            value = next(iter(children_of(field("arguments"))), None)
        for part in (*(own.node for own in conditional_parts(node)), *filter(None, [value])):
            if part.type != "statement_block" and not (part.text or b"").startswith(_RUNES):
                yield Site(unwrapped(part).start_byte, part.start_byte, part.end_byte, "(@,", ")")
        if link := next((own for own in node.children if own.type in ("optional_chain", "?.")), None):
            yield from _of_link(node, link.start_byte)


def _of_statements(nodes: Iterable[Node]) -> Iterator[Site]:
    for node in filter(_runs_where_it_stands, nodes):
        # A label must stay right in front of its loop.
        whole = node
        while whole.parent and whole.parent.type == "labeled_statement":
            whole = whole.parent
        if whole.parent and whole.parent.type in _LISTS:
            yield Site(node.start_byte, whole.start_byte, whole.start_byte, "@;")
        else:
            yield Site(node.start_byte, whole.start_byte, whole.end_byte, "{@;", "}")


def _of_link(node: Node, place: int) -> Iterator[Site]:
    field = node.child_by_field_name
    if (name := field("property")) and name.type == "property_identifier":
        yield Site(place, name.start_byte, name.end_byte, "[(@,`", "`)]")
    elif index := field("index"):
        yield Site(place, index.start_byte, index.end_byte, "(@,", ")")
    elif (arguments := field("arguments")) and arguments.type == "arguments":
        yield Site(place, arguments.start_byte + 1, arguments.start_byte + 1, "...(@,[]),")


def _runs_where_it_stands(node: Node) -> bool:
    if not node.type.endswith(("_statement", "_declaration")) or _is_directive(node):
        return False
    if node.type != "export_statement":
        return node.type not in _NEVER_RUN
    inner = node.child_by_field_name("declaration") or node.child_by_field_name("value")
    return inner is not None and inner.type not in _NEVER_RUN and inner.type != "function_signature"


def _is_directive(node: Node) -> bool:
    return node.type == "expression_statement" and [own.type for own in children_of(node)] == ["string"]
