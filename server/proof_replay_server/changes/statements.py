"""Two versions of a script in; its changed statements out."""

from collections import Counter

from proof_replay_server.changes.matching import Gap, Matching, match_units
from proof_replay_server.changes.observation import Observation, observe_block, observe_unit
from proof_replay_server.changes.units import Block, Role, Unit, module_block
from proof_replay_server.model.changes import ChangedStatement, StatementKind
from proof_replay_server.syntax.source import FUNCTIONS, VARIABLE_DECLARATIONS, Source, children_of, line_of, text_of

_TEXT_LENGTH = 120


def changed_statements(old: Source | None, new: Source) -> list[ChangedStatement]:
    return [statement for statement, _ in changed_units(old, new)]


def changed_units(old: Source | None, new: Source) -> list[tuple[ChangedStatement, Unit | None]]:
    """Each changed statement, with its unit in the new version if it has one."""
    differ = _Differ(new)
    try:
        differ.compare(module_block(old).units if old else [], module_block(new), Observation())
    except RecursionError:
        return [(unmeasurable_file(new.path, "its code is nested too deeply to compare"), None)]
    return sorted(zip(differ.found, differ.units, strict=True), key=lambda pair: pair[0].line)


def unmeasurable_file(path: str, reason: str) -> ChangedStatement:
    return ChangedStatement(file=path, line=1, text="(whole file)", kind=StatementKind.FILE, unmeasurable=reason)


class _Differ:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.found: list[ChangedStatement] = []
        self.units: list[Unit | None] = []

    def compare(self, old: list[Unit], block: Block, holder: Observation) -> None:
        matching = match_units(old, block.units)
        if not matching.gaps:
            return
        around = observe_block(self._source, block, holder)
        for gap in matching.gaps:
            for unit in gap.new:
                if unit in matching.edited:
                    self._edited(matching.edited[unit], unit, block, around)
                elif unit not in matching.moved:
                    self._added(unit, block, around, matching.wrapped.get(unit, Counter()))
                elif unit.kind is not StatementKind.FUNCTION:
                    self._report(unit, observe_unit(self._source, unit, block, around))
            if block.role is not Role.INLINE:
                self._deleted(gap, matching, block, around)

    def _edited(self, old: Unit, unit: Unit, block: Block, around: Observation) -> None:
        observation = observe_unit(self._source, unit, block, around)
        is_changed = old.signature != unit.signature
        if is_changed and unit.kind is not StatementKind.FUNCTION:
            self._report(unit, observation)
        reported = len(self.found)
        old_blocks = list(old.blocks)
        for inner in unit.blocks:
            twin = next((candidate for candidate in old_blocks if candidate.role is inner.role), None)
            if twin:
                old_blocks.remove(twin)
            self.compare(twin.units if twin else [], inner, observation)
        # A changed statement in its body already needs the function to have been called.
        body_changed = any(found.kind is not StatementKind.DEFAULT for found in self.found[reported:])
        if is_changed and unit.kind is StatementKind.FUNCTION and (unit.is_unparsed or not body_changed):
            self._report(unit, observation)

    def _added(self, unit: Unit, block: Block, around: Observation, unchanged: Counter[str]) -> None:
        observation = observe_unit(self._source, unit, block, around)
        if unit.kind is not StatementKind.FUNCTION:
            self._report(unit, observation)
        reported = len(self.found)
        for inner in unit.blocks:
            inside = observe_block(self._source, inner, observation)
            for child in inner.units:
                if unchanged[child.digest] > 0:
                    unchanged[child.digest] -= 1
                else:
                    self._added(child, inner, inside, unchanged)
        # An empty function has nothing to run, unless it is a method: that may override one.
        is_more_than_empty = unit.children or block.role is Role.MEMBERS
        if unit.kind is StatementKind.FUNCTION and (
            unit.is_unparsed or (is_more_than_empty and len(self.found) == reported)
        ):
            self._report(unit, observation)

    def _deleted(self, gap: Gap, matching: Matching, block: Block, around: Observation) -> None:
        gone = [unit for unit in gap.old if matching.is_open(unit) and not _only_defines_functions(unit)]
        if not gone or any(unit.kind is not StatementKind.FUNCTION for unit in gap.new):
            return
        following = block.units[gap.position : gap.position + 1]
        if following:
            line = line_of(following[0].node)
        else:
            line = (block.units[-1].node if block.role is Role.MODULE and block.units else block.node).end_point[0] + 1
        self._add(line, StatementKind.DELETION, gone[0], around)

    def _report(self, unit: Unit, observation: Observation) -> None:
        self._add(line_of(unit.node), unit.kind, unit, observation)

    def _add(self, line: int, kind: StatementKind, unit: Unit, observation: Observation) -> None:
        is_unparsed = unit.is_unparsed and kind is not StatementKind.DELETION
        self.units.append(None if is_unparsed or kind is StatementKind.DELETION else unit)
        self.found.append(
            ChangedStatement(
                file=self._source.path,
                line=line,
                kind=kind,
                text=text_of(unit.node).partition("\n")[0].strip()[:_TEXT_LENGTH],
                unmeasurable="it does not parse: fix the syntax, or reword it if it is valid" if is_unparsed else "",
                **observation._asdict(),
            )
        )


def _only_defines_functions(unit: Unit) -> bool:
    if unit.core.type in VARIABLE_DECLARATIONS:
        values = [declarator.child_by_field_name("value") for declarator in children_of(unit.core)]
        return all(value and value.type in FUNCTIONS for value in values)
    return unit.kind is StatementKind.FUNCTION or unit.core.type.endswith("class_declaration")
