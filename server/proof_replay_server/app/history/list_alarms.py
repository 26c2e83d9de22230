"""Use case: the token alerts of all sessions, so that none depends on a client having been there to see it."""

from proof_replay_server.app.history.list_runs import RunSummaries
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.events import Event, EventType, RunStarted
from proof_replay_server.model.sessions import TokenAlarm
from proof_replay_server.sessions.projection import alert_of


def list_alarms(ledger: Ledger) -> list[TokenAlarm]:
    """One for each session and kind of alert, newest first."""
    summaries = RunSummaries(ledger)
    alarms: dict[tuple[str, str], TokenAlarm] = {}
    for event, count in reversed(ledger.events.tally(EventType.USAGE_ALERT, "kind")):
        alert, opening = alert_of(event), ledger.events.page(event.run_id, 0, 1)[0]
        key = _session_id_of(opening), alert.kind
        if key not in alarms:
            alarms[key] = TokenAlarm(alert, 0, summaries.of(opening))
        alarms[key].count += count
    return list(alarms.values())


def _session_id_of(opening: Event) -> str:
    cycle = opening.data(RunStarted).cycle
    return cycle.session_id if cycle else opening.run_id
