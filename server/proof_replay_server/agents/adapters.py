"""Picks the adapter for a payload, and words the reply."""

import json
from collections.abc import Callable

from proof_replay_server.agents import claude, codex, gemini, guests
from proof_replay_server.agents.payload import Payload
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.hook_events import HookEvent, HookReply

_ADAPTERS: dict[str, Callable[[Payload], HookEvent]] = {
    "claude": claude.read_event,
    "codex": codex.read_event,
    "gemini": gemini.read_event,
    "copilot": guests.read_copilot_event,
    "cursor": guests.read_cursor_event,
}
PROVIDERS = tuple(_ADAPTERS)


def read_event(installed_for: str, payload: Payload) -> HookEvent:
    provider = _sender(payload) if installed_for == "claude" else installed_for
    if provider not in _ADAPTERS:
        raise BadInput(f"there is no agent {provider[:40]!r}")
    try:
        event = _ADAPTERS[provider](payload)
    except KeyError as error:
        raise BadInput(f"{provider} has no hook {payload.name('hook_event_name')[:40]!r} that is known") from error
    if not event.session_id:
        raise BadInput("it names no session")
    return event


def reply_text(reply: HookReply) -> str:
    """All of the agents read this form."""
    fields = {"decision": "block", "reason": reply.block} if reply.block else {}
    fields |= {"systemMessage": reply.message} if reply.message else {}
    return json.dumps(fields) if fields else ""


def _sender(payload: Payload) -> str:
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    is_claudes_own = "prompt_id" in payload or "permission_mode" in payload
    return "copilot" if "tool_result" in payload or ("timestamp" in payload and not is_claudes_own) else "claude"
