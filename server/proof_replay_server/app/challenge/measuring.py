"""Runs the command with probes in the source, for the changed statements that the recorder could not see."""

from proof_replay_server.app.challenge.trials import Trials, Wanted, patience
from proof_replay_server.model.challenge import Measurement, ProbedSource, TrialKind, TrialResult
from proof_replay_server.model.verdict import State, StatementState
from proof_replay_server.proof.measurement import as_recorded
from proof_replay_server.proof.wording import place_of


def measure_in_source(trials: Trials, today: TrialResult) -> Measurement | None:
    """None if the recorder has left nothing to measure."""
    sources = _probed_sources(trials) if any(test.name for test in today.passes) else {}
    if not sources:
        return None
    probes = {path: source.offsets for path, source in sources.items()}
    try:
        trials.result(TrialKind.MEASURE, trials.now, trials.plan.argv, patience(today), probes=probes)
    except Wanted as wanted:
        wanted.contents = {path: source.text for path, source in sources.items()}
        raise
    shown = [entry.shown for entry in trials.subject.assessment.measured if entry.shown.file in sources]
    unmeasured = [own for own in shown if own.state is State.NOT_MEASURED]
    return Measurement(
        ran=sum(own.state is State.EXECUTED for own in shown),
        unrun=tuple(place_of(own) for own in shown if own.state is State.NOT_EXECUTED),
        unmeasured=tuple(map(place_of, unmeasured)),
        reason=_reasons(unmeasured),
    )


def _reasons(unmeasured: list[StatementState]) -> str:
    """If they differ, each is given with the first place that it holds for."""
    places: dict[str, str] = {}
    for own in unmeasured:
        places.setdefault(own.reason or "", place_of(own))
    return "; ".join(f"at {place}, {reason}" if len(places) > 1 else reason for reason, place in places.items())


def _probed_sources(trials: Trials) -> dict[str, ProbedSource]:
    """A file that no test was seen to load may have run in a program that the recorder does not know of."""
    history, comparison = trials.history, trials.comparison
    loaded = {path for run in history.fresh_runs for path in run.loaded}
    unseen = {
        entry.shown.file
        for entry in as_recorded(history)
        if not entry.statement.unmeasurable
        and (entry.shown.state is State.NOT_MEASURED or entry.shown.file not in loaded)
    }
    found: dict[str, ProbedSource] = {}
    for path in sorted(unseen):
        parsed = comparison.sources.parsed(path, comparison.now[path])
        own = (statement for statement in history.facts.statements if statement.file == path)
        wanted = [detection for statement in own for detection in (statement.detection, statement.holder) if detection]
        if parsed and (source := parsed.with_probes(wanted, len(found))):
            found[path] = source
    return found
