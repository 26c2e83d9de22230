"""Codex. A command's exit code is only in the transcript."""

import re

from msgspec.structs import replace

from proof_replay_server.agents import claude
from proof_replay_server.agents.payload import Payload
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.hook_events import Action, HookEvent, Moment, ToolResult

_ACTIONS = {
    "Bash": Action.SHELL,
    "apply_patch": Action.EDIT,
    "spawn_agent": Action.SPAWN,
    **dict.fromkeys(("update_plan", "view_image", "request_user_input", "wait_agent", "web_search"), Action.INERT),
}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\0\r\n]+)", re.MULTILINE)


def read_event(payload: Payload) -> HookEvent:
    event = claude.common_event(payload, "codex", claude.MOMENTS, _ACTIONS)
    if event.call.action is Action.EDIT:
        paths = tuple(_PATCHED_FILE.findall(payload.part("tool_input").raw("command")))
        event = replace(event, call=replace(event.call, paths=paths))
    if event.moment is not Moment.TOOL_END:
        return event
    output = payload.text("tool_response")
    return replace(event, result=ToolResult(output=output, output_is_cut=output.startswith("Warning: truncated")))


def exit_code_in(transcript_tail: bytes, call_id: str) -> int | None:
    for line in reversed(transcript_tail.splitlines()):
        if call_id.encode() in line and b"item_completed" in line:
            try:
                item = Payload.parse(line).part("payload").part("item")
            except BadInput:
                continue
            if item.name("id") == call_id:
                return item.number("exit_code")
    return None
