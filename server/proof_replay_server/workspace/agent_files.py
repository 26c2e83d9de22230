"""The files that an agent's hook names: transcripts and saved output."""

import os
from collections.abc import Iterator
from pathlib import Path

from proof_replay_server.model.limits import MAX_HOOK_BYTES


class NewLines:
    """The whole lines of a growing file, from an offset. Afterwards `offset` is where to go on."""

    def __init__(self, path: Path, offset: int) -> None:
        self._path = path
        self.offset = offset

    def __iter__(self) -> Iterator[bytes]:
        if not self._path.is_file():
            return
        with self._path.open("rb") as file:
            # A file that has shrunk was written anew.
            self.offset = file.seek(self.offset if self.offset <= os.fstat(file.fileno()).st_size else 0)
            while (line := file.readline(MAX_HOOK_BYTES)).endswith(b"\n") or len(line) == MAX_HOOK_BYTES:
                self.offset += len(line)
                yield line


def subagent_transcripts(transcript: Path) -> dict[str, Path]:
    """By agent id."""
    found = (transcript.with_suffix("") / "subagents").rglob("agent-*.jsonl")
    return {path.stem.removeprefix("agent-"): path for path in sorted(found)}


def read_tail(path: str | Path, size: int) -> bytes:
    """Empty if it is no readable file."""
    try:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - size))
            return file.read(size)
    except OSError:
        return b""
