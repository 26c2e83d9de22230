"""Records an agent's tool calls as they begin and end."""

import os
import posixpath
from collections.abc import Iterable

from msgspec.structs import replace

from proof_replay_hook.platforms import real_path
from proof_replay_server.agents.adapters import ADAPTERS
from proof_replay_server.app.hooks.agent_gaps import background_shells
from proof_replay_server.app.hooks.cycles import follow_checkout
from proof_replay_server.app.hooks.journal import Journal
from proof_replay_server.app.hooks.own_changes import files_in_reach, may_write, record_changes
from proof_replay_server.app.hooks.shell_calls import check_reader, publish_plan, with_ending
from proof_replay_server.commands.command_reading import read_command
from proof_replay_server.commands.package_scripts import package_of
from proof_replay_server.commands.shell import path_from_root
from proof_replay_server.graph.node_ids import file_node_id
from proof_replay_server.model.commands import CheckCall, CommandReading
from proof_replay_server.model.events import EventType
from proof_replay_server.model.hook_events import Action, HookEvent
from proof_replay_server.model.session_events import Data, Inspected, Spawned, TaskNoted, ToolUse
from proof_replay_server.model.trees import delta_between
from proof_replay_server.sessions.state import Call
from proof_replay_server.workspace.checkouts import Checkouts

_MOST_FILES = 50
_MOST_NODES = 100
_SUMMARY_LENGTH = 200
_TASK_EVENTS = {"TaskCreate": EventType.WORKFLOW_TASK_CREATED, "TaskStop": EventType.WORKFLOW_TASK_STOPPED}


def begin_call(journal: Journal, event: HookEvent) -> None:
    use, call = replace(_describe(journal, event), fired_ms=journal.fired_ns // 10**6), event.call
    if earlier := journal.session.running.get(use.tool_use_id):
        # Where calls have no ids, a repeated call looks like the first, which must have been refused or broken off.
        _abandon(journal, earlier)
    if may_write(use) and not journal.is_late:
        journal.finish_audits()
        if use.action is not Action.EDIT:
            follow_checkout(journal)
        is_under_way = journal.is_behind
        delta = delta_between(journal.baseline_of(journal.cycle), files_in_reach(journal, use))
        use = replace(use, tree_blob=journal.ledger.blobs.put_value(delta))
        if use.action is Action.SHELL:
            publish_plan(journal, use, event.session_id)
        # The files may already show some of what the call has done.
        use = replace(use, tree_blob="") if is_under_way else use
    if use.action is Action.SPAWN:
        spawned = Spawned(
            agent_id=use.agent_id,
            summary=call.text,
            tool_use_id=call.id,
            agent_type=call.agent_type,
            prompt=call.prompt,
        )
        journal.add(EventType.AGENT_SPAWNED, "planned", spawned)
    journal.add(EventType.TOOL_PREPARED, "planned", use)


def end_call(journal: Journal, event: HookEvent) -> None:
    session, result = journal.session, event.result
    # Where calls have no ids, another hook may have rewritten the input that would pair the two ends.
    namesakes = (call for call in session.running.values() if call.use.tool == event.call.name)
    known = session.running.get(event.call.id) or session.unfinished.get(event.call.id)
    known = known or (None if ADAPTERS[event.provider].has_call_ids else next(namesakes, None))
    # After a `cd`, the hook names the folder in which the command ended.
    described = _describe(journal, event, known.use.cwd if known else None)
    call = Call(described, session.last_seq, journal.cycle)
    if known:
        begun = known.use
        use = replace(described, tool_use_id=begun.tool_use_id, tree_blob=begun.tree_blob, fired_ms=begun.fired_ms)
        call = Call(use, known.seq, known.cycle)
    has_failed = bool(result.error or result.exit_code)
    # A command whose start was not seen is not blamed for all that has changed since the last one.
    if call.use.tool_use_id in session.running or (not known and (journal.is_late or described.action is Action.EDIT)):
        call.use = record_changes(journal, call, has_succeeded=not has_failed)
    if result.in_background:
        journal.add(EventType.TOOL_BACKGROUNDED, "running", replace(call.use, child_id=result.child_id))
        return
    if not result.error:
        _record_effects(journal, call.use, event)
    elif call.use.action is Action.SKILL:
        journal.add(EventType.SKILL_FAILED, "failed", Data(agent_id=event.agent_id, summary=event.call.text))
    _finish(journal, call, event)


def end_background_call(journal: Journal, event: HookEvent) -> None:
    if call := journal.session.unfinished.get(event.call.id) or background_shells(journal.session).get(event.call.id):
        _finish(journal, call, event)


def abandon_calls(journal: Journal, agent_id: str | None) -> None:
    """A call that was refused or interrupted has no end of its own. With None, those of all agents are given up."""
    for call in list(journal.session.running.values()):
        if agent_id in (None, call.use.agent_id):
            _abandon(journal, call)


def _abandon(journal: Journal, call: Call) -> None:
    journal.add(EventType.TOOL_ABANDONED, "observed", record_changes(journal, call))
    journal.flush()


def _finish(journal: Journal, call: Call, event: HookEvent) -> None:
    use = with_ending(journal, call, event) if call.use.action is Action.SHELL else call.use
    result = event.result
    use = replace(use, hook="", error=result.error[:2000], child_id=result.child_id, model=result.model)
    if result.error or use.exit_code:
        journal.add(EventType.TOOL_FAILED, "failed", use)
    else:
        journal.add(EventType.TOOL_COMPLETED, "completed", use)


def _describe(journal: Journal, event: HookEvent, began_in: str | None = None) -> ToolUse:
    call, root = event.call, str(journal.workspace.root)
    cwd = _from_root(journal, event, call.folder or ".") if began_in is None else began_in
    use = ToolUse(agent_id=event.agent_id, tool_use_id=call.id, tool=call.name, action=call.action, cwd=cwd)
    files = tuple(_from_root(journal, event, path) for path in call.paths)
    baseline = journal.baseline_of(journal.cycle)
    if call.action is Action.SHELL:
        reading = read_command(call.text, cwd, root, check_reader(journal))
        files = tuple(path for path in reading.named if path in baseline or path in journal.session.last_writes)
        use = replace(use, command=call.text, reading=replace(reading, named=(), checks=_run_here(journal, reading)))
    folders = [*map(posixpath.dirname, files), *(check.cwd for check in use.reading.checks)] or [cwd]
    return replace(
        use,
        summary=f"{call.name} {call.text or ', '.join(files)}".strip()[:_SUMMARY_LENGTH],
        files=tuple(filter(None, files)),
        projects=tuple(dict.fromkeys(package_of(folder, baseline) or "." for folder in folders)),
    )


def _run_here(journal: Journal, reading: CommandReading) -> tuple[CheckCall, ...]:
    """Leaves out the checks that run in a worktree below the root."""
    root = journal.workspace.root
    checkouts = Checkouts(root) if any(check.cwd for check in reading.checks) else None
    return tuple(c for c in reading.checks if checkouts is None or checkouts.around(str(root / c.cwd)) == root)


def _from_root(journal: Journal, event: HookEvent, path: str) -> str:
    root = str(journal.workspace.root)
    return path_from_root(real_path(os.path.join(root, event.cwd, path)), "", root)


def _record_effects(journal: Journal, use: ToolUse, event: HookEvent) -> None:
    call, result = event.call, event.result
    if use.action is Action.SKILL:
        journal.add(EventType.SKILL_INVOKED, "completed", Data(agent_id=use.agent_id, summary=call.text))
    elif use.action is Action.TASK:
        task_id = call.task_id or result.child_id or call.id
        noted = TaskNoted(agent_id=use.agent_id, summary=call.text, task_id=task_id, task_status=call.task_status)
        journal.add(_TASK_EVENTS.get(call.name, EventType.WORKFLOW_TASK_UPDATED), "observed", noted)
    elif use.action in (Action.READ, Action.SEARCH, Action.SHELL):
        action = use.action
        if action is Action.SHELL and use.reading.is_read_only:
            action = Action.SEARCH if use.reading.is_search else Action.READ
        # A search in the shell prints the files that it found.
        listed = result.output.splitlines()[: 4 * _MOST_FILES] if action is Action.SEARCH else []
        found = dict.fromkeys((*result.found_paths[:_MOST_FILES], *(line.partition(":")[0] for line in listed)))
        paths = (path_from_root(path, use.cwd, str(journal.workspace.root)) for path in found)
        _record_inspection(journal, use, action, (*use.files, *paths), call.lines)


def _record_inspection(
    journal: Journal, use: ToolUse, action: Action, paths: Iterable[str], lines: tuple[int, int] | None
) -> None:
    baseline = journal.baseline_of(journal.cycle)
    files = [path for path in dict.fromkeys(paths) if path in baseline or path in journal.session.last_writes]
    nodes = [file_node_id(path) for path in files[:_MOST_FILES]]
    for path in files[:_MOST_FILES] if action is Action.READ else ():
        outline = journal.workspace.index.outline_in(path, journal.workspace.scanner.last_seen(path) or baseline)
        nodes += (n.id for n in outline.nodes if lines is None or (n.line <= lines[1] and lines[0] <= n.end_line))
    if files:
        inspected = Inspected(agent_id=use.agent_id, tool=use.tool, action=action, files=tuple(files[:_MOST_FILES]))
        journal.add(EventType.NODE_INSPECTED, "observed", inspected, nodes[:_MOST_NODES])
