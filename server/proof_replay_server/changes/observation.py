"""How a test run can show that a unit, or a block, has run."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from proof_replay_server.changes.units import CALLS, Block, Role, Unit
from proof_replay_server.model.changes import Span, StatementKind
from proof_replay_server.syntax.source import FUNCTION_DECLARATIONS, VARIABLE_DECLARATIONS, Source, children_of

# V8 offers no probe point on these.
_DECLARATIONS = frozenset(
    {
        "abstract_class_declaration",
        "class_declaration",
        "decorator",
        "enum_declaration",
        "import_alias",
        "import_statement",
        "internal_module",
        "module",
    }
)
_EFFECT_FREE = frozenset({"string", "identifier", "number", "this", "null", "undefined", "true", "false"})
# Nor on these, when their condition is constant or they have none.
_COMPOUND = frozenset(
    {
        "class_static_block",
        "do_statement",
        "for_statement",
        "if_statement",
        "labeled_statement",
        "statement_block",
        "try_statement",
        "while_statement",
    }
)


class Observation(NamedTuple):
    """The fields of the same names on ChangedStatement."""

    spans: tuple[Span, ...] = ()
    counter: Span | None = None
    witnesses: tuple[Span, ...] = ()
    runs_with_module: bool = False


def observe_block(source: Source, block: Block, holder: Observation) -> Observation:
    if block.role is Role.MODULE:
        return Observation(runs_with_module=True)
    if block.role in (Role.MEMBERS, Role.INLINE):
        return holder
    if any(map(_is_executable, block.units)):
        return Observation(_reach(source, block.units))
    if block.role is Role.SEQUENCE:
        return holder
    span = source.span(block.node)
    return Observation((span,), counter=span)


def observe_unit(source: Source, unit: Unit, block: Block, around: Observation) -> Observation:
    """`around` is the observation of the block that holds the unit."""
    own_block = next((inner for inner in unit.blocks if inner.role in (Role.FUNCTION_BODY, Role.BRANCH)), None)
    if own_block and (unit.kind is StatementKind.FUNCTION or unit.node.type in ("switch_case", "switch_default")):
        return observe_block(source, own_block, around)
    if unit.kind is StatementKind.ARM and not _is_sure_to_call(unit.node):
        return Observation(_reach(source, [unit]), counter=source.span(unit.node))
    if not _is_executable(unit):
        if around.runs_with_module:
            return around
        following = _following(source, unit, block)
        return Observation(witnesses=following or around.spans or around.witnesses, counter=around.counter)
    witnesses = _following(source, unit, block) if unit.node.type in _COMPOUND else ()
    return Observation(_reach(source, [unit]), witnesses=witnesses)


def _is_executable(unit: Unit) -> bool:
    node = unit.core
    if unit.kind is not StatementKind.STATEMENT:
        return unit.kind is not StatementKind.FUNCTION
    if node.type == "export_statement":
        value = node.child_by_field_name("value")
        return value is not None and value.type not in ("class", "function_expression", *_EFFECT_FREE)
    if node.type in VARIABLE_DECLARATIONS:
        return any(declarator.child_by_field_name("value") for declarator in children_of(node))
    if node.type in ("field_definition", "public_field_definition"):
        return node.child_by_field_name("value") is not None
    if node.type == "expression_statement":
        return not any(child.type in _EFFECT_FREE | _DECLARATIONS for child in children_of(node))
    return node.type not in _DECLARATIONS


def _is_sure_to_call(node: Node) -> bool:
    return node.type in CALLS and b"?." not in (node.text or b"")


def _following(source: Source, unit: Unit, block: Block) -> tuple[Span, ...]:
    """The next statement of the block, which cannot have run unless this one did."""
    if block.role in (Role.MEMBERS, Role.INLINE):
        return ()
    later = block.units[block.units.index(unit) + 1 :]
    return next((_reach(source, [sibling]) for sibling in later if _is_executable(sibling)), ())


def _reach(source: Source, units: Iterable[Unit]) -> tuple[Span, ...]:
    """The text of these units, less the functions in it: those run at another time."""
    spans = []
    for unit in units:
        position, end = source.span(unit.node)
        for hole_start, hole_end in sorted(map(source.span, _deferred(unit))):
            spans.append((position, hole_start))
            position = max(position, hole_end)
        spans.append((position, end))
    return tuple(span for span in spans if span[0] < span[1])


def _deferred(unit: Unit) -> Iterator[Node]:
    if unit.core.type in FUNCTION_DECLARATIONS:
        yield unit.node
        return
    # The head of a function expression stays: V8 puts the probe point of `const f = () => ...` there.
    for block in unit.blocks:
        if block.role is Role.FUNCTION_BODY:
            yield block.node
        else:
            for inner in block.units:
                yield from _deferred(inner)
