"""Notes, in a session's home ledger, the calls that another checkout records. A worktree's ledger goes when it does."""

import os
from pathlib import Path

from proof_replay_server.app.hooks.journal import Journal
from proof_replay_server.commands.checks import CheckReader
from proof_replay_server.commands.command_reading import read_command
from proof_replay_server.commands.shell import path_from_root
from proof_replay_server.model.commands import CheckKind
from proof_replay_server.model.events import FACT_ID_PREFIX, EventType
from proof_replay_server.model.hook_events import Action, HookEvent
from proof_replay_server.model.session_events import CallElsewhere
from proof_replay_server.model.trees import content_hash


def note_call_elsewhere(journal: Journal, event: HookEvent, workspace: Path, key: str) -> None:
    """The note is for people. No verdict reads it."""
    session, call, result = journal.session, event.call, event.result
    if not session.cycle or session.is_detached or (key and journal.ledger.events.get(FACT_ID_PREFIX + key)):
        return
    place = os.fsencode(workspace).decode(errors="replace")
    is_shell = call.action is Action.SHELL
    checks = read_command(call.text, "", place, CheckReader(lambda _: {})).checks if is_shell else ()
    output = result.output.encode() if is_shell else b""
    if output:
        journal.ledger.blobs.put_all({content_hash(output): output})
    files = tuple(path_from_root(os.path.join(event.cwd, path), "", place) for path in call.paths)
    noted = CallElsewhere(
        agent_id=event.agent_id,
        summary=f"{call.name} {call.text or ', '.join(files)}".strip()[:200],
        workspace=place,
        tool=call.name,
        action=call.action,
        text=call.text,
        files=files,
        is_test=any(check.kind is CheckKind.TEST for check in checks),
        in_background=result.in_background,
        error=result.error[:2000],
        exit_code=result.exit_code,
        output_blob=content_hash(output) if output else "",
    )
    journal.add(EventType.TOOL_ELSEWHERE, "failed" if result.error or result.exit_code else "observed", noted)
    journal.flush(key=key)
