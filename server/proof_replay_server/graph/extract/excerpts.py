"""Code as the graph shows it to a reader."""

from tree_sitter import Node

from proof_replay_server.languages.nodes import one_line

# `one_line` reads this many bytes for each character that it may give.
_BYTES_READ = 4


def excerpt(node: Node | None, length: int = 120) -> str:
    """On one line, with an ellipsis where it is cut."""
    text = one_line(node, length + 1)
    is_cut = len(text) > length or (node is not None and node.end_byte - node.start_byte > _BYTES_READ * (length + 1))
    return f"{text[: length - 1].rstrip()}…" if is_cut else text
