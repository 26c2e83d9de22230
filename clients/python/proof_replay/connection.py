"""Calls to the daemon. Every gRPC error is turned into a ProofReplayError here."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import grpc

from proof_replay.errors import DaemonGone, ProofReplayError
from proof_replay.file_channel import FileChannel
from proof_replay.launcher import (
    GREETING_SECONDS,
    end_daemon,
    ensure_daemon,
    is_outdated,
    running_socket,
    wait_until_withdrawn,
)
from proof_replay_stubs.daemon_pb2 import StopRequest
from proof_replay_stubs.daemon_pb2_grpc import DaemonStub

T = TypeVar("T")

log = logging.getLogger(__name__)

_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),
    # gRPC's own threads answer a ping, so a call may take any time, and fails only if the whole process is frozen.
    ("grpc.keepalive_time_ms", 3000),
    ("grpc.keepalive_timeout_ms", GREETING_SECONDS * 1000),
    ("grpc.http2.ping_timeout_ms", GREETING_SECONDS * 1000),
    ("grpc.http2.max_pings_without_data", 0),
]
_SLOW_CALL_SECONDS = 30
# Seconds between attempts. A daemon that was killed keeps its socket for a moment, so an immediate retry would fail.
_RETRY_PAUSES = (0.02, 0.2, 1.0)


def call(root: Path, request: Callable[[grpc.Channel], T]) -> T:
    """Starts the daemon if need be. `request` is made again if the daemon stops during the call."""
    _retire_older_daemon(root)
    for pause in _RETRY_PAUSES:
        with suppress(DaemonGone):
            return call_once(root, request)
        time.sleep(pause)
    return call_once(root, request)


def call_once(root: Path, request: Callable[[grpc.Channel], T]) -> T:
    socket = ensure_daemon(root)
    words = "proof-replay: still waiting for the daemon, which is busy: `proof-replay daemon stop` would end it"
    notice = threading.Timer(_SLOW_CALL_SECONDS, log.warning, [words])
    notice.daemon = True
    notice.start()
    try:
        return _call_on(root, socket, request)
    finally:
        notice.cancel()


def stop_daemon(root: Path) -> bool:
    """False if no daemon was running."""

    def ask_to_stop() -> bool:
        try:
            _call_on(
                root, running_socket(root), lambda own: DaemonStub(own).Stop(StopRequest(), timeout=GREETING_SECONDS)
            )
        except ProofReplayError:
            return False
        return True

    return end_daemon(root, ask_to_stop)


def _call_on(root: Path, socket: str | None, request: Callable[[grpc.Channel], T]) -> T:
    if socket is None:
        return request(cast(grpc.Channel, FileChannel(root)))
    with opened(socket) as channel:
        return request(channel)


def _retire_older_daemon(root: Path) -> None:
    # The version is checked again after finding the socket, as another client may have replaced the daemon meanwhile.
    if is_outdated(root) and (socket := running_socket(root)) and is_outdated(root):
        with suppress(DaemonGone), opened(socket) as channel:
            if DaemonStub(channel).Stop(StopRequest(unless_recording=True)).is_stopping:
                channel.close()
                wait_until_withdrawn(root, socket)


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
        if error.code() is grpc.StatusCode.DEADLINE_EXCEEDED:
            raise ProofReplayError("the daemon is too busy to answer", "daemon-unavailable") from error
        if error.code() is grpc.StatusCode.UNIMPLEMENTED:
            cause = "an older version of the daemon is still recording: try again when its test run has ended"
            raise ProofReplayError(cause, "daemon-unavailable") from error
        raise DaemonGone(f"the daemon did not answer: {error.details()}", "daemon-unavailable") from error
    finally:
        channel.close()
