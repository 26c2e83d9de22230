"""What the index knows of one file."""

from typing import Literal

from msgspec import Struct


class CodeNode(Struct, frozen=True):
    """A function or a test."""

    id: str
    kind: Literal["function", "test"]
    label: str
    line: int
    end_line: int
    # Offsets of its function: where it starts, where its body does, and where it ends.
    start: int
    body_start: int
    end: int


class Outline(Struct, frozen=True):
    nodes: tuple[CodeNode, ...] = ()
    statement_lines: tuple[int, ...] = ()
    # Specifiers, as written.
    imports: tuple[str, ...] = ()
    # Why the file was skipped or read only in part.
    problem: str = ""
