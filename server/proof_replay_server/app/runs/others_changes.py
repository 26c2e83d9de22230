"""Which of the changes since a cycle's baseline are not its session's own."""

from proof_replay_server.app.runs.missed_writes import CALL_ENDS, missed_writes, watched_calls
from proof_replay_server.app.runs.run import Run
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.events import EventType
from proof_replay_server.model.hook_events import Action
from proof_replay_server.model.session_events import FilesChanged, ToolUse
from proof_replay_server.model.trees import Delta

# With more changed files than this that are not the session's own, a checkout is taken to have brought them.
MOST_OF_OTHERS = 100


def others_changes(ledger: Ledger, workspace: WorkspaceFiles, run: Run, deltas: list[Delta]) -> frozenset[str]:
    """Among the paths of `deltas`, of which the first is that of the files now.

    There are none in a run that a person began, or in a cycle of 0.5.0, which did not note the edits that it inherited.
    """
    cycle = run.started.cycle
    if cycle is None or cycle.inherited_edits is None:
        return frozenset()
    own = {*cycle.inherited_edits}
    running: dict[str, ToolUse] = {}
    for event in run.events:
        if event.type == EventType.FILE_CHANGED:
            own.update(event.data(FilesChanged).files)
        elif event.type == EventType.TOOL_PREPARED:
            use = event.data(ToolUse)
            running[use.tool_use_id] = use
        elif event.type in CALL_ENDS:
            running.pop(event.data(ToolUse).tool_use_id, None)
    now = deltas[0]
    # The agent may ask for the verdict in the very command that makes its edit.
    for use in running.values():
        if use.action is Action.EDIT and use.files:
            own.update(use.files)
        elif use.tree_blob:
            before = ledger.delta(use.tree_blob)
            own.update(path for path in before.keys() | now.keys() if before.get(path, "") != now.get(path, ""))
    unexplained = {path: digest for path, digest in now.items() if path not in own}
    own.update(missed_writes(ledger, workspace, watched_calls(run.events), unexplained) if unexplained else ())
    return frozenset(path for delta in deltas for path in delta) - own
