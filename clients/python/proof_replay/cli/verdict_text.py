"""The verdict, on one screen."""

from collections import Counter
from collections.abc import Sequence

from proof_replay.cli.output import styled
from proof_replay.types import ChangedStatement, Check, ReproducingTest, Verdict
from proof_replay.wording import (
    NOTHING_TO_PROVE,
    STATES,
    checks_to_show,
    expectation_line,
    headline,
    is_plain_pass,
    name_of,
    one_line,
    place_of,
    shortcut_line,
)

_COLOURS = {"not_executed": "red", "not_measured": "yellow", "executed": "green"}
_MOST_STATEMENTS = 10
_MOST_CAVEATS = 5
_MOST_OTHERS = 3


def verdict_text(verdict: Verdict) -> str:
    remarks = [
        *_listed("Changed expectation", list(map(expectation_line, verdict.changed_expectations)), _MOST_CAVEATS),
        *_listed("Shortcut", list(map(shortcut_line, verdict.shortcuts)), _MOST_CAVEATS),
        *_listed("Exception", verdict.exceptions, len(verdict.exceptions)),
        *_listed("Lowered policy", verdict.lowered_policy, len(verdict.lowered_policy)),
        *_listed("Already failing", verdict.pre_existing_failures, _MOST_OTHERS),
        *_listed("Note", verdict.notes, _MOST_OTHERS),
    ]
    sections = [
        [f"{_headline(verdict)}  {one_line(verdict.prompt, 60)}  {styled(verdict.run_id, dim=True)}"],
        [NOTHING_TO_PROVE] if verdict.neutral else [_check(check) for check in checks_to_show(verdict)],
        _reproducing(verdict.reproducing_tests),
        _statements(verdict.changed_statements),
        remarks,
        [f"{styled('Next:', bold=True)} {one_line(verdict.next_step)}"] if verdict.next_step else [],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _headline(verdict: Verdict) -> str:
    colour = "green" if is_plain_pass(verdict) else "yellow" if verdict.passed else "red"
    return styled(headline(verdict), None if verdict.neutral else colour, bold=True)


def _check(check: Check) -> str:
    mark = styled("✓", "green") if check.passed else styled("✗", "red") if check.required else "-"
    return f"  {mark} {check.label:<19} {one_line(check.detail)}{'' if check.required else ' (not required)'}"


def _reproducing(tests: Sequence[ReproducingTest]) -> list[str]:
    if not tests:
        return []
    test = tests[0]
    now = styled("passes", "green") if test.passes_now else "no pass with the same code"
    return [
        f"{styled('Reproducing test:', bold=True)} {one_line(name_of(test))}",
        f"  before  {styled('failed', 'red')}: {one_line(' '.join(test.message.split()), 90)}",
        f"  now     {now}",
    ]


def _statements(statements: Sequence[ChangedStatement]) -> list[str]:
    if not statements:
        return []
    counts = Counter(statement.state for statement in statements)
    totals = ", ".join(f"{counts[state]} {words}" for state, words in reversed(STATES.items()) if counts[state])
    # Statements that did not run are chosen first, so that the limit never hides them behind those that ran.
    chosen = sorted(statements, key=lambda statement: list(STATES).index(statement.state))[:_MOST_STATEMENTS]
    chosen.sort(key=lambda statement: (statement.file, statement.line, statement.column))
    places = [one_line(place_of(statement)) for statement in chosen]
    lines = [f"{styled('Changed statements:', bold=True)} {totals}"]
    for place, statement in zip(places, chosen, strict=True):
        words, colour = STATES[statement.state], _COLOURS[statement.state]
        text = one_line(f"(deleted) {statement.text}" if statement.kind == "deletion" else statement.text, 60)
        inferred = styled("  (inferred)", dim=True) if statement.state == "executed" and statement.reason else ""
        lines.append(f"  {styled(f'{words:<12}', colour)} {place:<{max(map(len, places))}}  {text}{inferred}")
    if len(statements) > len(chosen):
        ran = counts["executed"] - sum(statement.state == "executed" for statement in chosen)
        lines.append(f"  and {len(statements) - len(chosen)} more, of which {ran} ran: see --json")
    reasons = {one_line(f"{s.file}: {s.reason}"): None for s in chosen if s.reason and s.state != "executed"}
    return [*lines, *(f"  {reason}" for reason in list(reasons)[:_MOST_OTHERS])]


def _listed(label: str, items: Sequence[str], most: int) -> list[str]:
    lines = [f"{styled(f'{label}:', 'yellow')} {one_line(item)}" for item in items[:most]]
    return [*lines, f"  and {len(items) - most} more: see --json"] if len(items) > most else lines
