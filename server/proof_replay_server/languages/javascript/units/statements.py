"""Two versions of a script in; its changed statements out."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from proof_replay_server.languages.javascript.syntax.source import FUNCTIONS, VARIABLE_DECLARATIONS, Source
from proof_replay_server.languages.javascript.units.detection import (
    block_detection,
    following_statement,
    may_leave_block,
    position_detection,
    unit_detection,
)
from proof_replay_server.languages.javascript.units.matching import Gap, Matching, match_units
from proof_replay_server.languages.javascript.units.operands import continues_chain, is_literal_or_name
from proof_replay_server.languages.javascript.units.swallowing import swallowings
from proof_replay_server.languages.javascript.units.tree import Block, Role, Unit, module_block, module_blocks
from proof_replay_server.languages.nodes import children_of, line_of
from proof_replay_server.model.changes import ChangedStatement, Detection, StatementKind, Swallowing, unmeasurable_file

_TEXT_LENGTH = 120
_UNPARSED = "it does not parse: fix the syntax, or reword it if it is valid"
_CALLS = ("call_expression", "new_expression")

_Adjust = Callable[[Unit, Block, Detection], Detection]


def changed_statements(old: Source | None, new: Source) -> list[ChangedStatement]:
    return [statement for statement, _ in changed_units(old, new)]


def changed_units(old: Source | None, new: Source) -> list[tuple[ChangedStatement, Unit | None]]:
    """Each changed statement, with its unit in the new version if it has one."""
    try:
        before, module = module_blocks(old, new) if old else (None, module_block(new))
        around = Detection(runs_with_module=True)
        return changed_in_block(new, before.units if before else [], module, around, lambda _unit, _block, own: own)
    except RecursionError:
        return [(unmeasurable_file(new.path, "its code is nested too deeply to compare"), None)]


def changed_in_block(
    source: Source,
    old: list[Unit],
    block: Block,
    around: Detection,
    adjusted: _Adjust,
) -> list[tuple[ChangedStatement, Unit | None]]:
    """`around` shows that the block has run. `adjusted` has the last word on the detection of each unit."""
    differ = _Differ(source, adjusted)
    differ.compare(old, block, _Around(around, around))
    swallowed: dict[Unit | None, Swallowing] = dict(swallowings(source, block, set(differ.units)))
    found = (
        (replace(statement, swallowing=swallowed[unit]) if unit in swallowed else statement, unit)
        for statement, unit in zip(differ.found, differ.units, strict=True)
    )
    return sorted(found, key=lambda pair: (pair[0].line, pair[0].column))


class _Around(NamedTuple):
    """What a unit or a block stands in."""

    nearest: Detection
    # That of the nearest thing which is no operand.
    holder: Detection


class _Differ:
    def __init__(self, source: Source, adjusted: _Adjust) -> None:
        self._source = source
        self._adjusted = adjusted
        self.found: list[ChangedStatement] = []
        self.units: list[Unit | None] = []

    def compare(self, old: list[Unit], block: Block, outside: _Around) -> None:
        matching = match_units(old, block.units)
        if not matching.gaps:
            return
        around = self._in_block(block, outside)
        for gap in matching.gaps:
            for unit in gap.new:
                if unit in matching.edited:
                    self._edited(matching.edited[unit], unit, block, around)
                elif unit not in matching.moved:
                    self._added(unit, block, around, matching.wrapped.get(unit, Counter()))
                elif unit.kind is not StatementKind.FUNCTION:
                    self._report(unit, self._in_unit(unit, block, around))
            if block.role is Role.INLINE:
                self._deleted_operand(gap, matching, block, around)
            else:
                self._deleted(gap, matching, block, around)
        self._now_guarded(old, matching, block, around)

    def _in_block(self, block: Block, outside: _Around) -> _Around:
        detection = block_detection(self._source, block, outside.nearest)
        return outside if block.role is Role.INLINE else _Around(detection, detection)

    def _in_unit(self, unit: Unit, block: Block, around: _Around) -> _Around:
        detection = unit_detection(self._source, unit, block, around.nearest)
        detection = self._adjusted(unit, block, detection)
        return _Around(detection, around.holder if _is_operand(unit) else detection)

    def _edited(self, old: Unit, unit: Unit, block: Block, around: _Around) -> None:
        inside = self._in_unit(unit, block, around)
        is_changed = old.signature != unit.signature
        if is_changed and unit.kind is not StatementKind.FUNCTION:
            self._report(unit, inside)
        reported = len(self.found)
        old_blocks = list(old.blocks)
        for inner in unit.blocks:
            twin = next((candidate for candidate in old_blocks if candidate.role is inner.role), None)
            if twin:
                old_blocks.remove(twin)
            self.compare(twin.units if twin else [], inner, inside)
        # A changed statement in its body already needs the function to have been called.
        body_changed = any(found.kind is not StatementKind.DEFAULT for found in self.found[reported:])
        if is_changed and unit.kind is StatementKind.FUNCTION and (unit.is_unparsed or not body_changed):
            self._report(unit, inside)

    def _added(self, unit: Unit, block: Block, around: _Around, unchanged: Counter[str]) -> None:
        inside = self._in_unit(unit, block, around)
        if unit.kind is not StatementKind.FUNCTION:
            self._report(unit, inside)
        reported = len(self.found)
        for inner in (inner for inner in unit.blocks if inner.units):
            in_block = self._in_block(inner, inside)
            for child in inner.units:
                if unchanged[child.digest] > 0:
                    unchanged[child.digest] -= 1
                else:
                    self._added(child, inner, in_block, unchanged)
        # An empty function has nothing to run, unless it is a method: that may override one.
        is_more_than_empty = unit.children or block.role is Role.MEMBERS
        if unit.kind is StatementKind.FUNCTION and (
            unit.is_unparsed or (is_more_than_empty and len(self.found) == reported)
        ):
            self._report(unit, inside)

    def _deleted(self, gap: Gap, matching: Matching, block: Block, around: _Around) -> None:
        gone = [unit for unit in gap.old if matching.is_open(unit) and not _only_defines_functions(unit)]
        if not gone or any(unit.kind is not StatementKind.FUNCTION for unit in gap.new):
            return
        following = block.units[gap.position : gap.position + 1]
        if following:
            line = line_of(following[0].node)
        else:
            line = (block.units[-1].node if block.role is Role.MODULE and block.units else block.node).end_point[0] + 1
        self._report_deletion(gone[0], line, position_detection(self._source, block, gap.position, around.nearest))

    def _deleted_operand(self, gap: Gap, matching: Matching, block: Block, around: _Around) -> None:
        """Taking `c` out of `a && b && c` makes a difference only where `b` has run."""
        if gap.new or not gap.position or not matching.is_open(gone := gap.old[0]):
            return
        before = block.units[gap.position - 1]
        if gone.name == before.name and continues_chain(gone.node):
            inside = self._in_unit(before, block, around)
            self._report_deletion(gone, line_of(before.node), inside.nearest, inside.holder)

    def _now_guarded(self, old: list[Unit], matching: Matching, block: Block, around: _Around) -> None:
        """Moving a guard above a statement is the same as moving that statement below the guard."""
        guards = [unit for unit in block.units if unit in matching.moved and may_leave_block(unit)]
        positions = {unit.digest: position for position, unit in enumerate(old)} if guards else {}
        for guard in guards:
            passed = following_statement(guard, block)
            was_above = passed and positions.get(passed.digest, len(old)) < positions.get(guard.digest, 0)
            if passed and was_above and passed not in self.units:
                self._report(passed, self._in_unit(passed, block, around))

    def _report_deletion(self, gone: Unit, line: int, detection: Detection, holder: Detection | None = None) -> None:
        deletion = ChangedStatement(
            file=self._source.path,
            line=line,
            kind=StatementKind.DELETION,
            text=_first_line(gone),
            detection=detection,
            holder=holder,
        )
        self.found.append(deletion)
        self.units.append(None)

    def _report(self, unit: Unit, inside: _Around) -> None:
        source, first = self._source, unit.first_token
        is_operand = _is_operand(unit)
        self.units.append(None if unit.is_unparsed else unit)
        self.found.append(
            ChangedStatement(
                file=source.path,
                line=line_of(first),
                column=_column(source, first.start_byte, first.start_point[1]),
                end_line=unit.node.end_point[0] + 1,
                end_column=_column(source, unit.node.end_byte, unit.node.end_point[1]),
                kind=unit.kind,
                text=_first_line(unit),
                unmeasurable=_UNPARSED if unit.is_unparsed else "",
                detection=inside.nearest,
                holder=inside.holder if is_operand else None,
                is_trivial=is_operand and _is_trivial(unit),
            )
        )


def _column(source: Source, byte: int, bytes_into_line: int) -> int:
    return source.offset(byte) - source.offset(byte - bytes_into_line) + 1


def _first_line(unit: Unit) -> str:
    text = (unit.node.text or b"")[unit.byte_span[0] - unit.node.start_byte :]
    return text.partition(b"\n")[0].decode().strip()[:_TEXT_LENGTH]


def _is_operand(unit: Unit) -> bool:
    """A default value that makes a call is asked to run under every policy."""
    return unit.kind is StatementKind.OPERAND or (unit.kind is StatementKind.DEFAULT and unit.node.type not in _CALLS)


def _is_trivial(unit: Unit) -> bool:
    if unit.link:
        return unit.node.type == "member_expression" and unit.node.child_by_field_name("object") == unit.link.before
    return is_literal_or_name(unit.node)


def _only_defines_functions(unit: Unit) -> bool:
    if unit.core.type in VARIABLE_DECLARATIONS:
        values = [declarator.child_by_field_name("value") for declarator in children_of(unit.core)]
        return all(value and value.type in FUNCTIONS for value in values)
    return unit.kind is StatementKind.FUNCTION or unit.core.type.endswith("class_declaration")
