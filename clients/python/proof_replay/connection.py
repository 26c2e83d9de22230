"""Calls to the daemon. No gRPC error gets past this module."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import grpc

from proof_replay.errors import DaemonGone, ProofReplayError
from proof_replay.file_channel import FileChannel
from proof_replay.launcher import ensure_daemon

T = TypeVar("T")

_OPTIONS = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
_ATTEMPTS = 3


def call(root: Path, request: Callable[[grpc.Channel], T]) -> T:
    """Starts the daemon if need be. `request` is made again if the daemon goes away under it."""
    for _ in range(_ATTEMPTS - 1):
        with suppress(DaemonGone):
            return call_once(root, request)
    return call_once(root, request)


def call_once(root: Path, request: Callable[[grpc.Channel], T]) -> T:
    socket = ensure_daemon(root)
    if socket is None:
        return request(cast(grpc.Channel, FileChannel(root)))
    with opened(socket) as channel:
        return request(channel)


@contextmanager
def opened(socket: str) -> Iterator[grpc.Channel]:
    channel = grpc.insecure_channel(f"unix:{socket}", _OPTIONS)
    try:
        yield channel
    except grpc.RpcError as error:
        metadata: Any = error.trailing_metadata() or ()
        if slug := dict(metadata).get("proof-replay-error"):
            raise ProofReplayError(error.details() or "", slug) from error
        if error.code() is grpc.StatusCode.RESOURCE_EXHAUSTED:
            raise ProofReplayError("the request is over 17 MiB", "bad-input") from error
        raise DaemonGone(f"the daemon did not answer: {error.details()}", "daemon-unavailable") from error
    finally:
        channel.close()
