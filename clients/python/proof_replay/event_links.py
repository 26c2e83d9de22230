"""The ids that tie an exported event to its session, cycle, prompt, agent, workflow and parent."""

from collections.abc import Callable
from functools import lru_cache, partial

from proof_replay.errors import ProofReplayError
from proof_replay.session_types import AgentRun, Session
from proof_replay.types import Event

LINKS = ("sessionId", "cycleId", "promptId", "workflowRunId", "agentRunId", "parentEventId")


class EventLinks:
    """Give it all events in order. The ids are those that `session` prints."""

    def __init__(self, read_session: Callable[[str], Session]) -> None:
        self._session = lru_cache(maxsize=16)(partial(_if_readable, read_session))
        self._session_of_run: dict[str, str] = {}
        # The event that began each tool call and each recording, by session and id.
        self._beginnings: dict[tuple[str, str], str] = {}

    def of(self, event: Event) -> dict[str, str | None]:
        # What a client claims has no say in where it belongs.
        data = event.data if event.origin == "fact" else {}
        if event.type == "task.started" and event.origin == "fact":
            own = event.run_id.replace("run_", "session_", 1)
            self._session_of_run[event.run_id] = (data.get("cycle") or {}).get("sessionId") or own
        links: dict[str, str | None] = dict.fromkeys(LINKS)
        session_id = self._session_of_run.get(event.run_id)
        if session_id is None:
            return links | {"sessionId": event.run_id}
        links |= {"sessionId": session_id, "cycleId": event.run_id.replace("run_", "cycle_", 1)}
        call, recording = (session_id, data.get("toolUseId", "")), (session_id, data.get("recordingId", ""))
        links["parentEventId"] = self._beginnings.get(recording) or self._beginnings.get(call)
        if event.type in ("tool.prepared", "test.started") and data:
            self._beginnings[call if event.type == "tool.prepared" else recording] = event.id
        if session := self._session(session_id):
            for cycle in (cycle for cycle in session.cycles if cycle.run_id == event.run_id):
                agent = _subagent(session, data.get("agentId")) or cycle.agents[0]
                contract = next((own.id for own in cycle.workflows if own.kind == "contract"), None)
                links |= {"agentRunId": agent.id, "promptId": agent.parent_prompt_id}
                links["workflowRunId"] = data.get("taskId") or contract
                if agent.parent_agent_run_id and not links["parentEventId"]:
                    # An agent's id is made from that of the event that spawned it.
                    spawning = agent.id.replace("agent_", "fact_", 1)
                    links["parentEventId"] = None if spawning == event.id else spawning
        return links


def _subagent(session: Session, external_id: str | None) -> AgentRun | None:
    """It may have been spawned in an earlier cycle."""
    agents = (agent for cycle in session.cycles for agent in cycle.agents if agent.parent_agent_run_id)
    return next((agent for agent in agents if agent.external_agent_id == external_id), None) if external_id else None


def _if_readable(read_session: Callable[[str], Session], session_id: str) -> Session | None:
    """The events of a damaged session are exported all the same."""
    try:
        return read_session(session_id)
    except ProofReplayError as error:
        if error.slug in ("not-found", "ledger-damaged"):
            return None
        raise
