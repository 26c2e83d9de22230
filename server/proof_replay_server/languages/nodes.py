"""Helpers for tree-sitter nodes of any grammar."""

from collections.abc import Iterator

from tree_sitter import Node


def text_of(node: Node | None) -> str:
    # Each read of `text` makes it anew.
    text = node.text if node else None
    return text.decode() if text else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def children_of(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra or child.type != "comment"] if node else []


def first_child(node: Node) -> Node | None:
    """The first named child that is no comment."""
    child = node.named_child(0) if node.named_child_count else None
    return next(iter(children_of(node)), None) if child and child.is_extra else child


def descendants_of(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending += reversed(current.named_children)


def one_line(node: Node | None, length: int = 120) -> str:
    text = node.text if node else None
    return " ".join(text[: 4 * length].decode(errors="ignore").split())[:length] if text else ""
