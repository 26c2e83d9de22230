"""The text of a call's arguments. It is too large to store with the facts, so it is read when it is asked for."""

from proof_replay_server.graph.extract.excerpts import excerpt
from proof_replay_server.graph.extract.reading import source_of
from proof_replay_server.languages.nodes import children_of

_ARGUMENT_LENGTH = 80


class CallArguments:
    def __init__(self, path: str, content: bytes) -> None:
        self._root = source_of(path, content).root

    def ending_at(self, end_byte: int) -> tuple[str, ...]:
        """Of the call or JSX tag that ends there."""
        closing = self._root.descendant_for_byte_range(end_byte - 1, end_byte)
        holder = closing.parent if closing else None
        if holder is None or not (holder.type == "arguments" or holder.type.startswith("jsx_")):
            return ()
        given = children_of(holder)[holder.type != "arguments" :]
        return tuple(excerpt(node, _ARGUMENT_LENGTH) for node in given)
