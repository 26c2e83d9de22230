"""A run as the dashboard shows it to a reviewer. The fields mirror proof.proto, which explains them."""

from typing import Literal

from msgspec import Struct

from proof_replay_server.model.report import Report
from proof_replay_server.model.trees import FileKind


class ReviewedFile(Struct, frozen=True, kw_only=True):
    path: str
    kind: FileKind
    change: str
    old_path: str = ""
    old_hash: str
    new_hash: str
    added: int = 0
    removed: int = 0
    remark: str = ""
    is_others: bool = False


class Damage(Struct, frozen=True):
    kind: Literal["broken-import", "lost-test"]
    file: str
    line: int
    message: str


class Review(Struct, frozen=True, kw_only=True):
    report: Report
    files: tuple[ReviewedFile, ...]
    awaits_tests: bool
    changed_since_tests: tuple[str, ...]
    closed_at: str
    changed_since_closing: tuple[str, ...]
    stop: str
    stop_message: str
    is_unconfirmed: bool
    damage: tuple[Damage, ...]


class Hunk(Struct, frozen=True):
    line: int
    added: int
    removed: tuple[str, ...]


class MaskedStretch(Struct, frozen=True):
    line: int
    start: int
    end: int
    shown_length: int


class FileText(Struct, frozen=True, kw_only=True):
    lines: tuple[str, ...] = ()
    hunks: tuple[Hunk, ...] = ()
    masked: tuple[MaskedStretch, ...] = ()
    omitted: str = ""
