"""The diff of some edits, and the nodes that they fall in."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from proof_replay_hook.masking import holds_secrets
from proof_replay_server.agents.payload import CUT_MARK
from proof_replay_server.changes.sources import Sources
from proof_replay_server.graph.index import Index
from proof_replay_server.graph.node_ids import file_node_id
from proof_replay_server.model.diffs import LineDiff
from proof_replay_server.model.outline import CodeNode
from proof_replay_server.model.session_events import FileChange, FileEdit, NodeChange

# Past this many files, only their names are kept.
_MOST_FILES = 100


class Edited(NamedTuple):
    diff: str
    # Each file, and the innermost function or test around each changed line.
    nodes: list[str]
    # The functions around those.
    parents: list[str]


def describe_edits(sources: Sources, index: Index, edits: Sequence[FileEdit], diff_length: int) -> Edited:
    diff, nodes = "", [file_node_id(edit.path) for edit in edits]
    parents: list[str] = []
    for edit in edits[:_MOST_FILES]:
        old, new = (sources.read_blob(digest) if digest else b"" for digest in (edit.before, edit.after))
        if old is None or new is None or holds_secrets(edit.path):
            diff += f"Files a/{edit.path} and b/{edit.path} differ\n"
            continue
        lines = LineDiff(old, new)
        if len(diff) <= diff_length:
            old_name, new_name = (f"{side}/{edit.path}" for side in "ab")
            text = lines.unified(old_name if edit.before else "/dev/null", new_name if edit.after else "/dev/null")
            diff += text
        outline = index.outline_in(edit.path, {edit.path: edit.after}).nodes if edit.after else ()
        for hunk in lines.hunks:
            # A deletion lies between two lines.
            first, last = hunk.new.start + 1, hunk.new.stop
            around = [node for node in outline if node.line <= min(first, last) and max(first, last) <= node.end_line]
            nodes += (n.id for n in outline if n.line <= last and first <= n.end_line and n not in around[:-1])
            parents += (node.id for node in around[:-1])
    nodes = list(dict.fromkeys(nodes))
    bounded = diff if len(diff) <= diff_length else diff[:diff_length] + CUT_MARK
    return Edited(bounded, nodes, [node for node in dict.fromkeys(parents) if node not in nodes])


def file_changes(index: Index, edits: Sequence[FileEdit], edited_nodes: Container[str]) -> tuple[FileChange, ...]:
    """Names what the edits changed, since the graph knows a node only for as long as it stays as it is."""
    deleted = {edit.before: edit.path for edit in edits if not edit.after}
    moves = {e.path: deleted.pop(e.after) for e in edits if not e.before and e.after in deleted}
    moved = set(moves.values())
    changes = []
    for number, edit in enumerate(edits):
        if edit.path in moves:
            changes.append(FileChange(edit.path, "renamed", moves[edit.path]))
        elif edit.path not in moved:
            change = "modified" if edit.before and edit.after else "added" if edit.after else "deleted"
            nodes = _node_changes(index, edit, edited_nodes) if number < _MOST_FILES else ()
            changes.append(FileChange(edit.path, change, nodes=nodes))
    return tuple(changes)


def _node_changes(index: Index, edit: FileEdit, edited_nodes: Container[str]) -> tuple[NodeChange, ...]:
    old, new = (
        {node.id: node for node in index.outline_in(edit.path, {edit.path: digest} if digest else {}).nodes}
        for digest in (edit.before, edit.after)
    )

    def changed(node: CodeNode, change: str) -> NodeChange:
        return NodeChange(node.id, node.kind, node.qualified_name or node.label, node.line, change)

    return (
        *(changed(node, "modified" if node.id in old else "added") for node in new.values() if node.id in edited_nodes),
        *(changed(node, "deleted") for node in old.values() if node.id not in new),
    )
