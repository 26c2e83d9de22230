"""The files that a cycle delivered, from what was stored when it closed."""

import re
from collections.abc import Sequence

from proof_replay_server.model.session_events import Delivery, FileChange
from proof_replay_server.model.sessions import DeliveredFile, DeliveredNode, Step

_HEADERS = re.compile(r"^--- (?:a/(.+)|/dev/null)\n\+\+\+ (?:b/(.+)|/dev/null)$|^Files a/(.+) and b/\3 differ$", re.M)


def delivered_files(delivery: Delivery, edits: Sequence[Step]) -> list[DeliveredFile]:
    verified = set(delivery.verified)
    authors: dict[str, dict[str, None]] = {}
    for step in edits:
        for path in {*step.files} - {*step.reverted_files, *step.restored_files}:
            authors.setdefault(path, {})[step.agent_run_id] = None
    return [
        DeliveredFile(
            path=file.path,
            change=file.change,
            old_path=file.old_path,
            nodes=[
                DeliveredNode(
                    id=node.id,
                    kind=node.kind,
                    name=node.name,
                    line=node.line,
                    change=node.change,
                    is_verified=node.id in verified,
                )
                for node in file.nodes
            ],
            agent_run_ids=list(authors.get(file.path, ())),
            is_verified=file.is_verified,
        )
        for file in delivery.files or _files_in(delivery.diff)
    ]


def _files_in(diff: str) -> list[FileChange]:
    """Version 0.5.0 named the files only in the diff."""
    return [
        FileChange(new or old or other, "modified" if other or (old and new) else "added" if new else "deleted")
        for old, new, other in _HEADERS.findall(diff)
    ]
