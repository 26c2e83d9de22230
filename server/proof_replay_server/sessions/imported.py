"""Imported history as a session. Its events are claims, whose data may be anything, so it has no standing."""

from typing import Any

from proof_replay_server.model.events import Event, EventType
from proof_replay_server.model.sessions import IMPORTED_PROVIDER, Baseline, PromptCycle, Session, Step, Tokens
from proof_replay_server.sessions.agents import new_lane

_TEXT_LENGTH = 300
_TEXT_KEYS = ("summary", "command", "prompt", "reason", "files", "file")
_KINDS: dict[str, str] = {
    EventType.NODE_INSPECTED: "read",
    EventType.FILE_CHANGED: "edit",
    EventType.TEST_COMPLETED: "test",
}


def imported_session_id(opening: Event) -> str:
    """It differs from the id of any session that was recorded here."""
    links = opening.data(dict[str, Any]).get("imported")
    given = links.get("sessionId") if isinstance(links, dict) else None
    return f"imported_{given if given and isinstance(given, str) else opening.run_id}"


def imported_prompt(opening: Event) -> str:
    return _text_in(opening, "prompt") or opening.run_id


def imported_session(session_id: str, root: str, runs: list[list[Event]]) -> Session:
    session = Session(
        id=session_id,
        provider=IMPORTED_PROVIDER,
        repository_root=root,
        started_at=runs[0][0].timestamp,
        ended_at=runs[-1][-1].timestamp,
        status="completed",
        tokens=Tokens(),
    )
    for events in runs:
        opening, prompt = events[0], imported_prompt(events[0])
        cycle = PromptCycle(
            id=opening.run_id.replace("run_", "cycle_", 1),
            run_id=opening.run_id,
            ordinal=len(session.cycles) + 1,
            parent_cycle_id=session.cycles[-1].id if session.cycles else None,
            prompt=prompt,
            started_at=opening.timestamp,
            stopped_at=events[-1].timestamp,
            status="completed",
            baseline=Baseline(opening.timestamp, ""),
            tokens=Tokens(),
        )
        lane = new_lane(cycle, opening, None, text=prompt, agent_type="main", description="Imported history")
        lane.stop(events[-1].timestamp, "completed")
        cycle.steps = [_step_of(event, lane.agent.id) for event in events]
        session.cycles.append(cycle)
    return session


def _step_of(event: Event, agent_run_id: str) -> Step:
    said = next(filter(None, (_text_in(event, key) for key in _TEXT_KEYS)), "")
    kind = _KINDS.get(event.type)
    # The kind of a read or an edit says it all. For a test, the status is its result.
    heading = "" if kind in ("read", "edit") else event.status if kind else event.type.replace(".", " ")
    return Step(
        seq=event.seq,
        agent_run_id=agent_run_id,
        kind=kind or "note",
        status="failed" if event.status == "failed" else "claimed",
        text=": ".join(filter(None, (heading, said)))[:_TEXT_LENGTH],
        started_at=event.timestamp,
        event_seqs=[event.seq],
    )


def _text_in(event: Event, key: str) -> str:
    value = event.data(dict[str, Any]).get(key) or ""
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
