"""Line differences between two versions of a text."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from proof_replay_hook.masking import masked
from proof_replay_server.model.report import DiffLine

_CONTEXT = 3
_PREFIXES = {"heading": "", "context": " ", "removed": "-", "added": "+"}
# Matching is quadratic. A longer stretch counts as replaced whole.
_MOST_MATCHED_LINES = 3000


class Hunk(NamedTuple):
    """Ranges of lines, from 0."""

    old: range
    new: range


class LineDiff:
    def __init__(self, old: bytes, new: bytes) -> None:
        self.old, self.new = _lines(old), _lines(new)
        start = _shared_length(self.old, self.new)
        tail = _shared_length(self.old[start:][::-1], self.new[start:][::-1])
        old_part, new_part = self.old[start : len(self.old) - tail], self.new[start : len(self.new) - tail]
        if len(old_part) + len(new_part) > _MOST_MATCHED_LINES:
            spans = [(0, len(old_part), 0, len(new_part))]
        else:
            spans = [code[1:] for code in SequenceMatcher(None, old_part, new_part).get_opcodes() if code[0] != "equal"]
        self.hunks = [Hunk(range(start + a, start + b), range(start + c, start + d)) for a, b, c, d in spans]

    def unified(self, old_name: str, new_name: str) -> str:
        lines = [f"--- {old_name}", f"+++ {new_name}", *(_PREFIXES[line.kind] + line.text for line in self.lines())]
        return "\n".join(lines) + "\n"

    def lines(self) -> Iterator[DiffLine]:
        """Each group of hunks, under its heading and in its context. Secrets are masked."""
        # Each side is masked whole, since only an earlier line tells that a line is part of a private key.
        was, now = (masked("\n".join(side)).split("\n") for side in (self.old, self.new))
        for group in self._groups():
            before = min(_CONTEXT, group[0].old.start)
            after = min(_CONTEXT, len(self.old) - group[-1].old.stop)
            old = range(group[0].old.start - before, group[-1].old.stop + after)
            new = range(group[0].new.start - before, group[-1].new.stop + after)
            heading = f"@@ -{old.start + bool(old)},{len(old)} +{new.start + bool(new)},{len(new)} @@"
            yield DiffLine("heading", 0, 0, heading)
            position = old.start
            for hunk in (*group, Hunk(range(old.stop, old.stop), range(new.stop, new.stop))):
                shift = hunk.new.start - hunk.old.start
                yield from (DiffLine("context", n + 1, n + 1 + shift, was[n]) for n in range(position, hunk.old.start))
                yield from (DiffLine("removed", n + 1, 0, was[n]) for n in hunk.old)
                yield from (DiffLine("added", 0, n + 1, now[n]) for n in hunk.new)
                position = hunk.old.stop

    def _groups(self) -> Iterator[list[Hunk]]:
        group: list[Hunk] = []
        for hunk in self.hunks:
            if group and hunk.old.start - group[-1].old.stop > 2 * _CONTEXT:
                yield group
                group = []
            group.append(hunk)
        if group:
            yield group


def _shared_length(one: list[str], other: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _lines(content: bytes) -> list[str]:
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []
