"""Finds what an agent's command wrote with no event from the watcher, as through `mmap` or a hard link."""

import os
from collections.abc import Iterable

from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.events import Event, EventType
from proof_replay_server.model.file_clock import TOLERANCE_NS
from proof_replay_server.model.session_events import ToolUse
from proof_replay_server.model.trees import Delta
from proof_replay_server.workspace.watched_tree import changed_ns_of

CALL_ENDS = (EventType.TOOL_COMPLETED, EventType.TOOL_FAILED, EventType.TOOL_ABANDONED, EventType.TOOL_BACKGROUNDED)


def watched_calls(events: Iterable[Event]) -> list[ToolUse]:
    """Those whose changes are known only from the watcher."""
    ends = (event for event in events if event.type in CALL_ENDS and '"watched"' in event.data_json)
    return [use for event in ends if (use := event.data(ToolUse)).watched]


def missed_writes(ledger: Ledger, workspace: WorkspaceFiles, calls: list[ToolUse], delta: Delta) -> dict[str, ToolUse]:
    """The files of `delta` that were stamped during one of the calls, and that its hook did not see as they are."""
    found = {}
    for path, digest in delta.items() if calls else ():
        file = workspace.root / path
        # A report on an earlier moment has files that the disk can say nothing about.
        if workspace.scanner.last_seen(path).get(path) == digest if digest else not os.path.lexists(file):
            changed_ns = changed_ns_of(file)
            for use in calls:
                assert use.watched
                is_during = use.fired_ms * 10**6 - TOLERANCE_NS <= changed_ns < (use.watched.until_ms + 1) * 10**6
                if is_during and ledger.delta(use.watched.tree_blob).get(path, "") != digest:
                    found[path] = use
    return found
