"""Finds the calls that define tests and suites, in the spellings of the common runners."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from proof_replay_server.languages.javascript.syntax.source import FUNCTIONS, Source, string_value, unescape, unwrapped
from proof_replay_server.languages.nodes import children_of, text_of

_TESTS = {"test": "", "it": "", "specify": "", "xit": "skip", "xtest": "skip", "xspecify": "skip", "fit": "only"}
_SUITES = {"describe": "", "suite": "", "context": "", "xdescribe": "skip", "xcontext": "skip", "fdescribe": "only"}
# An expected failure no longer vouches for the code, any more than a skipped test does.
_SKIPPING = frozenset({"skip", "todo", "skipIf", "runIf", "fixme", "failing", "fails", "fail", "expectFailure"})
_TABLES = frozenset({"each", "for"})
_MODIFIERS = _SKIPPING | _TABLES | {"only", "concurrent", "sequential", "serial", "parallel", "shuffle", "describe"}
_MIGHT_HOLD_TESTS = re.compile(rb"\b[xf]?(?:test|it|specify|describe|suite|context)\s*[.(<]")
_MIGHT_BEGIN_A_TEST = re.compile(
    rb"[xf]?(?:test|it|specify|describe|suite|context)\b|[^\s.()]+\s*\??\.\s*(?:test|skip|todo|fixme)\b"
)
_TABLE_PLACEHOLDER = re.compile(r"%[a-zA-Z#$%]|\$[\w.#]+")
_ANYTHING = ".*"


@dataclass(eq=False)
class TestCall:
    node: Node
    is_suite: bool
    modifiers: set[str]
    title: Node | None
    callback: Node | None
    # The arguments that are neither title nor callback.
    options: list[Node]
    table: Node | None
    parent: "TestCall | None" = None
    children: list["TestCall"] = field(default_factory=list)

    @property
    def lineage(self) -> list["TestCall"]:
        return [*(self.parent.lineage if self.parent else []), self]

    @property
    def name(self) -> tuple[str, ...]:
        """A computed title stands as its source text."""
        return tuple(string_value(call.title) or text_of(call.title) for call in self.lineage)

    @property
    def text(self) -> str:
        return text_of(self.node)

    @property
    def has_fixed_name(self) -> bool:
        return all(call.table is None and string_value(call.title) is not None for call in self.lineage)

    @property
    def is_skipped(self) -> bool:
        return any(call.modifiers & _SKIPPING for call in self.lineage)

    @property
    def is_focused(self) -> bool:
        return any("only" in call.modifiers for call in self.lineage) or any(
            child.is_focused for child in self.children
        )

    def answers_to(self, name: tuple[str, ...]) -> bool:
        """Could a runner report this test under that name?"""
        lineage = self.lineage
        return len(lineage) == len(name) and all(
            re.fullmatch(_title_pattern(call.title, call.table is not None), part, re.DOTALL)
            for call, part in zip(lineage, name, strict=True)
        )


def find_test_calls(source: Source, calls: list[Node] | None = None) -> list[TestCall]:
    """Tests and suites, in source order. `calls` saves a search if the file's calls are at hand."""
    if calls is None:
        calls = source.find("(call_expression) @call").get("call", []) if _MIGHT_HOLD_TESTS.search(source.bytes) else []
    likely = [node for node in calls if _MIGHT_BEGIN_A_TEST.match(source.bytes, node.start_byte)]
    if not (likely and _MIGHT_HOLD_TESTS.search(source.bytes)):
        return []
    found: list[TestCall] = []
    enclosing: list[TestCall] = []
    for node in sorted(filter(_has_arguments, likely), key=lambda node: (node.start_byte, -node.end_byte)):
        while enclosing and enclosing[-1].node.end_byte <= node.start_byte:
            enclosing.pop()
        if call := _as_test_call(node, inside_test=bool(enclosing)):
            if enclosing:
                call.parent = enclosing[-1]
                call.parent.children.append(call)
            found.append(call)
            enclosing.append(call)
        elif enclosing and _skips_at_run_time(node, enclosing[-1]):
            enclosing[-1].modifiers.add("skip")
    return found


def _has_arguments(node: Node) -> bool:
    """A tagged template is a call too."""
    arguments = node.child_by_field_name("arguments")
    return node.type == "call_expression" and arguments is not None and arguments.type == "arguments"


def _as_test_call(node: Node, *, inside_test: bool) -> TestCall | None:
    words, table = _callee(node.child_by_field_name("function"))
    # A subtest: t.test(...).
    if inside_test and len(words) == 2 and words[1] == "test":
        words = words[1:]
    if not words or not (words[0] in _TESTS or words[0] in _SUITES) or not _MODIFIERS.issuperset(words[1:]):
        return None
    arguments = [unwrapped(argument) for argument in children_of(node.child_by_field_name("arguments"))]
    if not arguments or (words[-1] in _TABLES and table is None):
        return None
    title = None if arguments[0].type in FUNCTIONS or arguments[0].type == "object" else arguments[0]
    rest = arguments[1:] if title else arguments
    callback = next((argument for argument in rest if argument.type in FUNCTIONS), None)
    is_worded = title is not None and title.type in ("string", "template_string")
    # Leaves out test.skip(condition, "why"), test.skipIf(condition), and other functions of these names.
    if not (is_worded or (callback and title) or (callback and len(words) == 1)):
        return None
    options = [argument for argument in rest if argument != callback]
    modifiers = {*words[1:], {**_TESTS, **_SUITES}[words[0]], *_option_modifiers(options)}
    if not rest:
        modifiers.add("todo")
    return TestCall(node, words[0] in _SUITES or "describe" in words, modifiers, title, callback, options, table)


def _callee(node: Node | None) -> tuple[list[str], Node | None]:
    """`test.only.each(rows)` gives its three words and the rows."""
    words: list[str] = []
    table = None
    while node is not None and node.type in ("member_expression", "call_expression"):
        if node.type == "member_expression":
            words.append(text_of(node.child_by_field_name("property")))
            node = node.child_by_field_name("object")
            continue
        arguments, node = node.child_by_field_name("arguments"), node.child_by_field_name("function")
        if arguments and node and text_of(node.child_by_field_name("property")) in _TABLES:
            table = arguments if arguments.type == "template_string" else next(iter(children_of(arguments)), None)
    if node is None or node.type not in ("identifier", "this"):
        return [], None
    return [text_of(node), *reversed(words)], table


def _option_modifiers(options: list[Node]) -> set[str]:
    entries = (entry for option in options if option.type == "object" for entry in children_of(option))
    return {
        text_of(entry.child_by_field_name("key") or entry).strip("'\"")
        for entry in entries
        if text_of(entry.child_by_field_name("value")) != "false"
    } & (_SKIPPING | {"only"})


def _skips_at_run_time(node: Node, test: TestCall) -> bool:
    words, _ = _callee(node.child_by_field_name("function"))
    if len(words) != 2 or words[1] not in ("skip", "todo", "fixme") or test.callback is None:
        return False
    parameters = test.callback.child_by_field_name("parameters") or test.callback.child_by_field_name("parameter")
    return words[0] in ("this", "test", *re.findall(r"[\w$]+", text_of(parameters))[:1])


def _title_pattern(title: Node | None, is_table: bool) -> str:
    if title is None or title.type not in ("string", "template_string"):
        return _ANYTHING
    pieces = [""]
    for part in title.named_children:
        if part.type == "template_substitution":
            pieces.append("")
        else:
            pieces[-1] += text_of(part)
    pieces = [unescape(piece) for piece in pieces]
    if is_table:
        pieces = [text for piece in pieces for text in _TABLE_PLACEHOLDER.split(piece)]
    return _ANYTHING.join(map(re.escape, pieces))
