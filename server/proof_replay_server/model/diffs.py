"""Line differences between two versions of a text."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from proof_replay_hook.masking import masked
from proof_replay_server.model.report import DiffLine

_CONTEXT = 3
_PREFIXES = {"heading": "", "context": " ", "removed": "-", "added": "+"}
# Matching is quadratic. A longer stretch is split at lines that occur once, and counts as replaced if it has none.
_MOST_MATCHED_LINES = 3000


class Hunk(NamedTuple):
    """Ranges of lines, from 0."""

    old: range
    new: range


class LineDiff:
    def __init__(self, old: bytes, new: bytes) -> None:
        self.old, self.new = lines_of(old), lines_of(new)
        self.hunks = list(self._hunks(range(len(self.old)), range(len(self.new)), may_split=True))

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

    def _hunks(self, old: range, new: range, *, may_split: bool) -> Iterator[Hunk]:
        old_lines, new_lines = self.old[old.start : old.stop], self.new[new.start : new.stop]
        start = _shared_length(old_lines, new_lines)
        tail = _shared_length(old_lines[start:][::-1], new_lines[start:][::-1])
        old_part, new_part = slice(start, len(old) - tail), slice(start, len(new) - tail)
        old, new, old_lines, new_lines = old[old_part], new[new_part], old_lines[old_part], new_lines[new_part]
        if len(old) + len(new) <= _MOST_MATCHED_LINES:
            codes = SequenceMatcher(None, old_lines, new_lines).get_opcodes() if old or new else []
            yield from (Hunk(old[a:b], new[c:d]) for tag, a, b, c, d in codes if tag != "equal")
        elif may_split:
            a = c = 0
            for b, d in (*_anchors(old_lines, new_lines), (len(old), len(new))):
                yield from self._hunks(old[a:b], new[c:d], may_split=False) if (a, c) != (b, d) else ()
                a, c = b + 1, d + 1
        else:
            yield Hunk(old, new)

    def _groups(self) -> Iterator[list[Hunk]]:
        group: list[Hunk] = []
        for hunk in self.hunks:
            if group and hunk.old.start - group[-1].old.stop > 2 * _CONTEXT:
                yield group
                group = []
            group.append(hunk)
        if group:
            yield group


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The positions of the most lines that occur once in each text, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: place for place, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    # The best sequence of each length is known by its last pair, and each pair by the one before it.
    ends: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((place, places[line]) for place, line in enumerate(old) if line in places):
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    found = ends[-1:]
    while found and (previous := before[found[-1]]):
        found.append(previous)
    return found[::-1]


def _shared_length(one: list[str], other: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def lines_of(content: bytes) -> list[str]:
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []
