"""Copilot CLI and Cursor, which run the hooks in Claude Code's settings with payloads of their own."""

import re

from msgspec.structs import replace

from proof_replay_server.agents import claude
from proof_replay_server.agents.payload import Payload, storable
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.hook_events import Action, HookEvent, Moment, ToolResult

_COPILOT_EXIT = re.compile(r"\n?<shellId: \w+ completed with exit code (\d{1,4})>\Z")
_CURSOR_MOMENTS = {
    **claude.MOMENTS,
    **{name[0].lower() + name[1:]: moment for name, moment in claude.MOMENTS.items()},
    "beforeSubmitPrompt": Moment.PROMPT,
}
_CURSOR_ACTIONS = {**claude.ACTIONS, "Shell": Action.SHELL, "Delete": Action.EDIT}


def read_copilot_event(payload: Payload) -> HookEvent:
    event = claude.common_event(payload, "copilot", claude.MOMENTS, claude.ACTIONS)
    text = payload.part("tool_result").text("text_result_for_llm") if event.call.action is Action.SHELL else ""
    if ending := _COPILOT_EXIT.search(text):
        return replace(event, result=ToolResult(output=text[: ending.start()], exit_code=int(ending[1])))
    # With no exit code, the command is still running.
    return replace(event, result=ToolResult(error=payload.text("error"), in_background=bool(text)))


def read_cursor_event(payload: Payload) -> HookEvent:
    event = claude.common_event(payload, "cursor", _CURSOR_MOMENTS, _CURSOR_ACTIONS)
    event = replace(event, cwd=event.cwd or next(iter(payload.names("workspace_roots")), ""))
    if event.moment is Moment.STOP and payload.name("status") in ("aborted", "error"):
        return replace(event, moment=Moment.INTERRUPT)
    try:
        output = Payload.parse(payload.raw("tool_output").encode())
    except BadInput:
        output = payload.part("tool_output")
    error = payload.text("error_message", "error")
    if error and event.call.action is Action.SHELL and payload.name("failure_type") in ("", "error"):
        # Its failure event does not pass the exit code on.
        return replace(event, result=ToolResult(error=error, output=error, output_is_cut=True))
    text = storable("\n".join(filter(None, [output.raw("output", "stdout"), output.raw("stderr")])))
    return replace(event, result=ToolResult(error=error, output=text, exit_code=output.number("exitCode")))
