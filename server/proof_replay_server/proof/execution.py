"""Did the changed statements run?"""

from collections.abc import Iterable

from msgspec.structs import replace

from proof_replay_server.model.config import Policy
from proof_replay_server.model.facts import Facts
from proof_replay_server.model.verdict import State, StatementState
from proof_replay_server.proof.finding import Finding, Hints, NextStep, run_tests
from proof_replay_server.proof.history import History
from proof_replay_server.proof.measurement import Measured
from proof_replay_server.proof.verify_steps import ACCEPT_UNMEASURED
from proof_replay_server.proof.wording import counted, place_of, some

MEASURE_IN_A_COPY = "Run `proof-replay challenge --measure`, which measures it in a copy."


def is_excused(entry: Measured, policy: Policy) -> bool:
    """An operand that need not run, as the statement around it has."""
    return entry.holder_ran and not policy.require_executed_operands and entry.shown.state is not State.EXECUTED


def with_mechanical_marked(facts: Facts, measured: list[Measured]) -> list[Measured]:
    """Marks those that did not run and need not, which `check_execution` then passes over."""
    return [
        entry._replace(shown=replace(entry.shown, mechanical=form.value))
        if entry.shown.state is not State.EXECUTED and (form := facts.mechanical.of(entry.statement))
        else entry
        for entry in measured
    ]


def check_execution(history: History, measured: list[Measured], excepted: set[str], policy: Policy) -> Finding:
    """`excepted` are the files whose unmeasured statements have an exception."""
    if broken := history.facts.broken_imports:
        cure = f"Restore what was removed, or change the import at {broken[0].file}:{broken[0].line}."
        return Finding(False, some(broken), cure)
    states = [entry.shown for entry in measured if not (is_excused(entry, policy) or entry.shown.mechanical)]
    asked = [s for s in states if not (s.state is State.NOT_MEASURED and s.file in excepted)]
    unrun = [s for s in asked if s.state is State.NOT_EXECUTED]
    unmeasured = [s for s in asked if s.state is State.NOT_MEASURED]
    ran = len(asked) - len(unrun) - len(unmeasured)
    evidence = history.fresh_runs[-1].id if history.fresh_runs else None
    if not asked and len(states) == len(measured):
        return Finding(True, "no changed statement could be measured" if states else "no statement changed")
    if not asked or ran / len(asked) >= policy.min_changed_coverage:
        detail = f"{ran} of {counted(len(measured), 'changed statement')} ran"
        if mechanical := [entry.shown.mechanical for entry in measured if entry.shown.mechanical]:
            detail += f", and {len(mechanical)} changed only mechanically ({some(mechanical)})"
        return Finding(True, detail, test_run_id=evidence)
    if unrun and not history.fresh_runs:
        return Finding(False, f"no test has run on {_places(unrun)} as the files are now", run_tests("Run"))
    if unrun:
        places = _places(unrun)
        return Finding(False, f"{places} never ran", lambda hints: _add_a_test(places, hints), evidence)
    exception = '`proof-replay finish --accept-unmeasured "REASON"`'
    step: NextStep = run_tests(
        "Remove what keeps it from being measured and run", f", or record an exception: {exception}."
    )
    can_hold_probes = {entry.shown.file for entry in measured if not entry.statement.unmeasurable}
    if history.fresh_runs and not history.facts.measuring_runs and any(s.file in can_hold_probes for s in unmeasured):
        step = f"{MEASURE_IN_A_COPY} Or remove what keeps it from being measured, or record an exception: {exception}."
    if history.facts.purpose.is_verify:
        step = f"Remove what keeps it from being measured. {ACCEPT_UNMEASURED}"
    return Finding(False, f"{_places(unmeasured)} could not be measured: {unmeasured[0].reason}", step, evidence)


def _add_a_test(places: str, hints: Hints) -> str:
    where = f" to {hints.advice.nearest_test}" if hints.advice.nearest_test else ""
    if hints.facts.purpose.is_verify:
        return f"Add a test{where} that reaches {places}."
    return f"Add a test{where} that reaches {places}, and run {hints.command()}."


def _places(states: Iterable[StatementState]) -> str:
    return some(map(place_of, states))
