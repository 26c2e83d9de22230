"""Files as a stream of chunks, each well under gRPC's limit on a message."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from proof_replay_stubs.evidence_pb2 import RecordingChunk

_CHUNK_BYTES = 1024 * 1024


def chunks_of(paths: Iterable[Path]) -> Iterator[RecordingChunk]:
    for path in paths:
        with path.open("rb") as file:
            for data in iter(partial(file.read, _CHUNK_BYTES), b""):
                yield RecordingChunk(name=path.name, data=data)
