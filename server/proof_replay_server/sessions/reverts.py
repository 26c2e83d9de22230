"""Finds the edits that were taken back."""

from collections.abc import Iterable
from typing import NamedTuple

from proof_replay_server.model.session_events import Delivery, FilesChanged
from proof_replay_server.model.sessions import Step


class _Edit(NamedTuple):
    step: Step
    before: str | None
    # Its removed and its added lines. Both are empty unless it changed one file.
    removed: list[str]
    added: list[str]


class Reverts:
    def __init__(self) -> None:
        # The edits that still stand, by path.
        self._standing: dict[str, list[_Edit]] = {}

    def note(self, step: Step, changed: FilesChanged) -> None:
        """An edit takes back all since the file last had this content, or else one whose lines it swaps back."""
        lines = changed.diff.split("\n")[2:] if len(changed.edits) == 1 else []
        removed, added = ([line[1:] for line in lines if line.startswith(sign)] for sign in "-+")
        for edit in changed.edits:
            standing = self._standing.setdefault(edit.path, [])
            undone = slice(0)
            for index, earlier in enumerate(standing):
                if earlier.before == edit.after:
                    undone = slice(index, None)
                    break
                if (removed or added) and (earlier.removed, earlier.added) == (added, removed):
                    undone = slice(index, index + 1)
            for earlier in standing[undone]:
                earlier.step.reverted_files.append(edit.path)
            if standing[undone]:
                step.restored_files.append(edit.path)
                del standing[undone]
            else:
                standing.append(_Edit(step, edit.before, removed, added))


def mark_undelivered(edits: Iterable[Step], delivery: Delivery) -> None:
    """A file that is not in the final diff was put back, if not by an agent's edit then by git or by a person."""
    if delivery.delivered and not delivery.files:
        # Version 0.5.0 did not list the files.
        return
    delivered = {path for file in delivery.files for path in (file.path, file.old_path)}
    for step in edits:
        marked = {*step.reverted_files, *step.restored_files}
        step.reverted_files += [path for path in step.files if path not in marked and path not in delivered]
