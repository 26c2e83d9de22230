"""Which changes to files are a session's own: those made during its tool calls, and by nobody else."""

from msgspec.structs import replace

from proof_replay_server.app.hooks.journal import Journal
from proof_replay_server.app.hooks.other_sessions import OtherSessions
from proof_replay_server.app.runs.edited_nodes import describe_edits
from proof_replay_server.app.runs.missed_writes import missed_writes, watched_calls
from proof_replay_server.model.commands import GitMove
from proof_replay_server.model.events import EventType
from proof_replay_server.model.hook_events import Action
from proof_replay_server.model.limits import MAX_DIFF_CHARACTERS
from proof_replay_server.model.session_events import FileEdit, FilesChanged, ToolUse, Watched
from proof_replay_server.model.trees import UNKNOWN_CONTENT, Tree, apply_delta, delta_between, tree_of
from proof_replay_server.sessions.state import Call, SessionState
from proof_replay_server.workspace import git

_MOST_NODES = 200


def may_write(use: ToolUse) -> bool:
    return use.action in (Action.EDIT, Action.UNKNOWN) or (use.action is Action.SHELL and not use.reading.is_read_only)


def files_in_reach(journal: Journal, use: ToolUse) -> Tree:
    """The tree now. For an edit, only its own files are looked at."""
    if use.action is not Action.EDIT or not use.files:
        return journal.tree()
    found = {path: journal.hash_now(path) for path in use.files if not path.startswith(("..", "/"))}
    return apply_delta(journal.baseline_of(journal.cycle), found)


def record_changes(journal: Journal, call: Call, *, has_succeeded: bool = False) -> ToolUse:
    """Gives the call, with what the watcher said if that was relied on."""
    use = call.use
    if not may_write(use):
        return use
    after = files_in_reach(journal, use)
    if use.tree_blob:
        before = apply_delta(journal.baseline_of(call.cycle), journal.ledger.delta(use.tree_blob))
    else:
        last_seen = {path: edits[-1].after for path, edits in journal.session.edits.items()}
        before = apply_delta(journal.baseline_of(journal.cycle), last_seen)
    is_named = use.action is Action.EDIT and bool(use.files)
    paths = use.files if is_named else _not_brought_in(journal, use, list(delta_between(before, after)))
    others = OtherSessions(journal, call)
    found = (FileEdit(path, before.get(path), after.get(path)) for path in paths)
    edits = [e for e in found if e.before != e.after and not _is_credited_elsewhere(journal, others, call, e)]
    if is_named and has_succeeded and not use.tree_blob and not edits:
        # The record began after the edit, so the baseline has it already.
        edits = [FileEdit(path, UNKNOWN_CONTENT, after[path]) for path in use.files if path in after]
    _add_edits(journal, use, edits)
    if is_named or not journal.is_tree_watched:
        return use
    seen = journal.ledger.blobs.put_value(delta_between(journal.baseline_of(journal.cycle), after))
    return replace(use, watched=Watched(seen, journal.fired_ns // 10**6))


def record_missed_writes(journal: Journal) -> None:
    """Credits the session with what the disk shows that its calls wrote, and the watcher did not tell of."""
    ledger, baseline = journal.ledger, journal.baseline_of(journal.cycle)
    if not (calls := watched_calls(ledger.events.facts(journal.cycle.run_id))):
        return
    delta = delta_between(baseline, tree_of(journal.snapshot()))
    known = {path: edits[-1].after for path, edits in journal.session.edits.items()}
    unexplained = {path: digest for path, digest in delta.items() if known.get(path, "") != digest}
    by_call: dict[str, tuple[ToolUse, list[FileEdit]]] = {}
    for path, use in missed_writes(ledger, journal.workspace, calls, unexplained).items():
        assert use.watched
        before = ledger.delta(use.watched.tree_blob).get(path, baseline.get(path))
        by_call.setdefault(use.tool_use_id, (use, []))[1].append(FileEdit(path, before, delta[path]))
    for use, edits in by_call.values():
        _add_edits(journal, use, edits)
        journal.flush()


def _add_edits(journal: Journal, use: ToolUse, edits: list[FileEdit]) -> None:
    if edits:
        edited = describe_edits(journal.workspace.sources, journal.workspace.index, edits, MAX_DIFF_CHARACTERS)
        changed = FilesChanged(
            agent_id=use.agent_id,
            tool_use_id=use.tool_use_id,
            files=tuple(edit.path for edit in edits),
            edits=tuple(edits),
            diff=edited.diff,
        )
        journal.add(EventType.FILE_CHANGED, "changed", changed, edited.nodes[:_MOST_NODES])


def net_edits(session: SessionState, now: Tree) -> list[FileEdit]:
    """What the session has changed since its last allowed stop, and is not undone."""
    return [
        FileEdit(path, edits[0].before, now.get(path))
        for path, edits in sorted(session.edits.items())
        if edits[0].before != now.get(path) and any(edit.before != edit.after for edit in _merged(edits))
    ]


def _merged(edits: list[FileEdit]) -> list[FileEdit]:
    """Joins consecutive edits into one, unless someone else edited the file between them."""
    merged = edits[:1]
    for edit in edits[1:]:
        if edit.before == merged[-1].after:
            merged[-1] = FileEdit(edit.path, merged[-1].before, edit.after)
        else:
            merged.append(edit)
    return merged


def _not_brought_in(journal: Journal, use: ToolUse, paths: list[str]) -> list[str]:
    if use.reading.git_move is GitMove.NONE or not paths:
        return paths
    # What it merges from a worktree of its own is still its work.
    own = journal.edited_elsewhere()
    if use.reading.git_move is GitMove.ALONE:
        return [path for path in paths if path in own]
    has_stash = any(step[0] == "git" and "stash" in step for step in use.reading.steps)
    root = journal.workspace.root
    own |= {*use.reading.written, *(() if has_stash else git.spelled_on_disk(root, git.uncommitted(root)).values())}
    return [path for path in paths if path in own]


def _is_credited_elsewhere(journal: Journal, others: OtherSessions, call: Call, edit: FileEdit) -> bool:
    """Another call, of any session, has been credited with this edit or is about to be."""
    seq, written = journal.session.last_writes.get(edit.path, (0, None))
    if seq > call.seq and written == edit.after:
        return True
    if _writes(call.use, edit.path):
        return False
    # In this order, a call that ends meanwhile is seen either as running or by its edits.
    return any(_writes(use, edit.path) for use in others.running) or (edit.path, edit.after) in others.written


def _writes(use: ToolUse, path: str) -> bool:
    return path in (use.files if use.action is Action.EDIT else use.reading.written)
