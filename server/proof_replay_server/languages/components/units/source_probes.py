"""Writes probes into a component. Those of the template go into its expressions, and leave the page as it is."""

import re
from collections.abc import Iterable, Iterator

from proof_replay_server.languages.components.syntax.source import ComponentSource
from proof_replay_server.languages.components.syntax.template import Construct, Expression, Region, Timing, Word
from proof_replay_server.languages.components.units.detection import Detections
from proof_replay_server.languages.javascript.units.source_probes import UNCHECKED, Site, SourceProbes, sites_in
from proof_replay_server.model.challenge import ProbedSource
from proof_replay_server.model.changes import Detection, Span
from proof_replay_server.model.evidence import MODULE_LOADED

_LANGUAGE = re.compile(rb"""\slang\s*=\s*["']?\w+["']?""")
# The compilers need these to be a name or a call, as they stand.
_OF_A_FIXED_FORM = re.compile(rb"v-model|bind:|@render|@debug")
# A template of Vue's sees only a few globals, and not always its script.
_VUE_SCOPE = "Object(Math)."
# Each returns the value that it is given. A mark of 0 is not reported.
_HELPERS = """
Object.defineProperty(Math, "NAME", { value: NAME, configurable: true });
NAME.shown = (value, mark) => {
  if (mark) NAME(mark);
  if (mark && Reflect.get(globalThis, "document")) NAME(mark - 1);
  return value;
};
NAME.if = (value, mark, otherwise) => NAME.shown(value, value ? mark : otherwise);
NAME.each = (value, mark, otherwise) => {
  const list = value && value.length === undefined && value[Symbol.iterator] ? Array.from(value) : value;
  const size = list && typeof list !== "number" ? (list.length ?? Object.keys(list).length) : list;
  return NAME.shown(list, size ? mark : otherwise);
};
"""


def with_probes(source: ComponentSource, wanted: Iterable[Detection], number: int) -> ProbedSource | None:
    if source.first_error_line() or source.foreign_blocks:
        return None
    probes, wanted = SourceProbes(source, number), list(wanted)
    probes.add_for(wanted, list(_sites(source)))
    regions = _RegionProbes(source, probes, _marks_for(source, wanted, probes.offsets))
    for script in source.scripts:
        probes.add_first(script.span[0], f"\n{UNCHECKED}")
        if script.is_for_instances and (mark := regions.take(source.template)):
            probes.add_last(script.span[1], f"\n;{probes.name}.shown(0, {mark});\n")
    regions.add_to_template()
    _add_reporter(source, probes)
    return probes.written()


def _sites(source: ComponentSource) -> Iterator[Site]:
    everywhere = list(sites_in(source.root))

    def within(span: Span) -> list[Site]:
        return [site for site in everywhere if span[0] <= site.start <= site.end <= span[1]]

    for script in source.scripts:
        yield from within(script.span)
    scope = _VUE_SCOPE if source.is_vue else ""
    for expression in source.expressions:
        sites = within(expression.span)
        if expression.timing is not Timing.ON_EVENT:
            # It is parsed as a statement, but must stay an expression.
            whole = [statement.start_byte for statement in source.statements_in(expression.span)]
            sites = [site for site in sites if site.place not in whole or site.opening.startswith("(")]
            sites += [Site(place, *expression.span, "(@,", ")") for place in whole if _can_wrap(source, expression)]
        yield from (site._replace(opening=site.opening.replace("@", f"{scope}@")) for site in sites)


def _can_wrap(source: ComponentSource, expression: Expression) -> bool:
    is_shorthand = expression.label == source.bytes[slice(*expression.span)]
    return not (is_shorthand or _OF_A_FIXED_FORM.match(expression.label))


def _marks_for(source: ComponentSource, wanted: list[Detection], probed: set[int]) -> set[int]:
    """A mark of rendering is left out where it would pass for a run of a lazy expression that has no probe."""
    marks, withheld = set[int](), set[int]()
    for detection in wanted:
        # An odd mark is that of the same region, in a DOM.
        starts = {start + start % 2 for spans in detection.choices() for start, _ in spans if start < MODULE_LOADED}
        is_probed = any(start <= offset < end for start, end in detection.entry for offset in probed)
        is_lazy = detection.witness and _is_in_template(source, detection)
        (withheld if is_lazy and not is_probed else marks).update(starts)
    return marks - withheld


def _is_in_template(source: ComponentSource, detection: Detection) -> bool:
    scripts = [(source.offset(script.span[0]), source.offset(script.span[1])) for script in source.scripts]
    return any(all(not first <= start < last for first, last in scripts) for start, _ in detection.spans)


class _RegionProbes:
    """A branch or a loop's body is told by the value of its head, and any other region by an expression in it."""

    def __init__(self, source: ComponentSource, probes: SourceProbes, marks: set[int]) -> None:
        self._source, self._probes, self._marks = source, probes, marks
        self._detections = Detections(source)
        self._reporter = (_VUE_SCOPE if source.is_vue else "") + probes.name
        self._wrappers: dict[Expression, list[tuple[str, list[int]]]] = {}

    def take(self, region: Region | None) -> int:
        """Its mark, if that is wanted and has no probe yet, or else 0."""
        mark = self._detections.mark_of(region) if region else 0
        if mark not in self._marks or mark in self._probes.offsets:
            return 0
        self._probes.offsets |= {mark, mark - 1}
        return mark

    def add_to_template(self) -> None:
        for part in (self._source.template, *self._source.template.descendants()):
            if isinstance(part, Construct) and part.head and part.key in ("if", "each"):
                self._wrap(part.head, part.key, [self.take(region) for region in [*part.regions, None][:2]])
            elif isinstance(part, Region) and (expression := self._first_expression(part)):
                self._wrap(expression, "shown", [self.take(part)])
            elif isinstance(part, Region):
                self._add_to_static_markup(part)
        for expression, wrappers in self._wrappers.items():
            opening = "".join(f"{self._reporter}.{helper}((" for helper, _ in reversed(wrappers))
            closing = "".join(f"),{','.join(map(str, marks))})" for _, marks in wrappers)
            self._probes.add_around(expression.span, opening, closing)

    def _add_to_static_markup(self, region: Region) -> None:
        openings = (self._source.openings.get(item) for item in region.items if isinstance(item, Word))
        if (opening := next(filter(None, openings), None)) and (mark := self.take(region)):
            probe = f"{self._reporter}.shown({opening.value},{mark})"
            self._probes.add_last(opening.at, opening.markup.replace("@", probe))

    def _wrap(self, expression: Expression, helper: str, marks: list[int]) -> None:
        if any(marks):
            self._wrappers.setdefault(expression, []).append((helper, marks))

    def _first_expression(self, region: Region) -> Expression | None:
        parts = (item.head if isinstance(item, Construct) else item for item in region.items)
        eager = (own for own in parts if isinstance(own, Expression) and own.timing is Timing.WITH_REGION)
        return next((own for own in eager if _can_wrap(self._source, own)), None)


def _add_reporter(source: ComponentSource, probes: SourceProbes) -> None:
    """It stands outside any instance, where Vue's macros may refer to it."""
    reporter = probes.reporter() + _HELPERS.replace("NAME", probes.name)
    if shared := next((script for script in source.scripts if not script.is_for_instances), None):
        probes.add_last(shared.span[1], reporter)
        return
    start = source.scripts[0].span[0] if source.scripts else 0
    # Vue wants the same language in both scripts.
    language = _LANGUAGE.search(source.bytes, source.bytes.rfind(b"<script", 0, start), start)
    attributes = (language[0].decode() if language else "") + ("" if source.is_vue else ' context="module"')
    probes.add_first(0, f"<script{attributes}>\n{UNCHECKED}{reporter}</script>")
