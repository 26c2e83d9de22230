"""How a snapshot, fixture or golden file of the baseline has changed."""

import re

from proof_replay_hook.masking import MASK, holds_secrets
from proof_replay_server.model.changes import ChangedExpectation
from proof_replay_server.model.diffs import LineDiff

_SNAPSHOT_ENTRY = re.compile(rb"^exports\[`(.*?)`\] = `(.*?)(?<!\\)`;\r?$", re.MULTILINE | re.DOTALL)
_TEXT_LENGTH = 160
_NOTHING = "(nothing)"


def changed_in_fixture(path: str, old: bytes | None, new: bytes | None) -> list[ChangedExpectation]:
    """A content is None where it was not kept, as for a picture. That of a deleted file is empty."""
    if old is None or new is None:
        return [ChangedExpectation(file=path, line=1, old="(binary)", new="(binary)" if new is None else _NOTHING)]
    entries = list(_SNAPSHOT_ENTRY.finditer(old))
    if not entries:
        return _first_difference(path, "", 1, old, new)
    # A new entry belongs to a new test, and changes no old expectation.
    now = {entry[1]: entry for entry in _SNAPSHOT_ENTRY.finditer(new)}
    values = {entry[2] for entry in now.values()}
    found = []
    for entry in entries:
        title, after = entry[1].decode(errors="replace"), now.get(entry[1])
        if after:
            found += _first_difference(path, title, new.count(b"\n", 0, after.start()) + 1, entry[2], after[2])
        elif entry[2] not in values:
            found += _first_difference(path, title, 1, entry[2], b"")
    return found


def _first_difference(path: str, test: str, first_line: int, old: bytes, new: bytes) -> list[ChangedExpectation]:
    diff = LineDiff(old, new)
    return [
        ChangedExpectation(
            file=path,
            line=first_line + hunk.new.start,
            test=test,
            old=MASK if holds_secrets(path) else _in_brief(diff.old[hunk.old.start : hunk.old.stop]),
            new=MASK if holds_secrets(path) else _in_brief(diff.new[hunk.new.start : hunk.new.stop]),
        )
        for hunk in diff.hunks[:1]
    ]


def _in_brief(lines: list[str]) -> str:
    return " ".join(" ".join(lines[:_TEXT_LENGTH]).split())[:_TEXT_LENGTH] or _NOTHING
