"""Use case: one file of a review in full, and how it differs from its old version."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import NamedTuple

from proof_replay_hook.masking import MASK, shown
from proof_replay_server.model.diffs import LineDiff
from proof_replay_server.model.review import FileText, Hunk, MaskedStretch
from proof_replay_server.model.trees import ReadBlob

NOT_SHOWN = "Its content is not shown, since it is binary, large or secret."


class Summary(NamedTuple):
    added: int = 0
    removed: int = 0
    remark: str = ""


def summary_of(read_blob: ReadBlob, old_hash: str, new_hash: str) -> Summary:
    old, new = (read_blob(digest) if digest else b"" for digest in (old_hash, new_hash))
    if old is None or new is None:
        return Summary(remark=NOT_SHOWN)
    hunks, unseen = LineDiff(old, new).hunks, " and ".join(_unseen_changes(old, new))
    if hunks:
        remark = f"Its {unseen} changed too." if unseen and old and new else ""
        return Summary(sum(len(hunk.new) for hunk in hunks), sum(len(hunk.old) for hunk in hunks), remark)
    if old == new:
        return Summary(remark="" if old else "It is empty.")
    return Summary(remark=f"Only its {unseen or 'encoding'} changed.")


def file_text(read_blob: ReadBlob, old_hash: str, new_hash: str) -> FileText:
    old, new = (read_blob(digest) if digest else b"" for digest in (old_hash, new_hash))
    if old is None or new is None:
        return FileText(omitted=NOT_SHOWN)
    diff = LineDiff(old, new)
    old_lines, new_lines = _masked_lines(diff.old), _masked_lines(diff.new)
    return FileText(
        lines=new_lines,
        hunks=tuple(Hunk(new.start + 1, len(new), old_lines[old.start : old.stop]) for old, new in diff.hunks),
        masked=tuple(
            stretch
            for number, (real, masked) in enumerate(zip(diff.new, new_lines, strict=True), 1)
            if real != masked
            for stretch in _stretches(number, real, masked)
        ),
    )


def _unseen_changes(old: bytes, new: bytes) -> Iterator[str]:
    before, after = _line_ends(old), _line_ends(new)
    if before and after and (before != after or (before == "mixed" and old.count(b"\r\n") != new.count(b"\r\n"))):
        yield f"line ends ({before} to {after})"
    if old.startswith(BOM_UTF8) != new.startswith(BOM_UTF8):
        yield "byte order mark"
    if old.endswith(b"\n") != new.endswith(b"\n"):
        yield "final newline"


def _line_ends(content: bytes) -> str:
    ends, with_return = content.count(b"\n"), content.count(b"\r\n")
    return "" if not ends else "LF" if not with_return else "CRLF" if with_return == ends else "mixed"


def _masked_lines(lines: list[str]) -> tuple[str, ...]:
    """Masked as one text, since only an earlier line tells that a line is part of a private key."""
    return tuple(shown("\n".join(lines)).split("\n")) if lines else ()


def _stretches(number: int, real: str, masked: str) -> Iterator[MaskedStretch]:
    """What is shown between the masks is the real text, so the secrets are what lies between those pieces."""

    def units(end: int) -> int:
        return len(real[:end].encode("utf-16-le")) // 2

    first, *pieces = masked.split(MASK)
    start = len(first)
    for index, piece in enumerate(pieces, 1):
        end = len(real) - len(piece) if index == len(pieces) else real.find(piece, start + 1)
        end = max(start, end)
        yield MaskedStretch(number, units(start), units(end), len(MASK))
        start = end + len(piece)
