"""Follows the daemon's stream of events, and reconnects when the daemon restarts."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import grpc

from proof_replay.connection import opened
from proof_replay.conversion import from_message
from proof_replay.errors import DaemonFrozen, DaemonGone, ProofReplayError
from proof_replay.launcher import ensure_daemon, has_crashed, running_socket
from proof_replay.types import Update
from proof_replay_stubs.ledger_pb2 import WatchEventsRequest
from proof_replay_stubs.ledger_pb2_grpc import LedgerStub

_RETRY_SECONDS = 0.25
_CRASH_PAUSE_SECONDS = 1


class Watch:
    """Iterate over it for updates. Any thread may call `close` to end the iteration."""

    def __init__(self, root: Path, run_id: str, after_seq: int | None) -> None:
        self._root = root
        self._request = WatchEventsRequest(run_id=run_id, after_seq=after_seq)
        self._closed = threading.Event()
        self._stream: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        if self._stream:
            self._stream.cancel()

    def __iter__(self) -> Iterator[Update]:
        socket = ensure_daemon(self._root)
        if socket is None:
            raise ProofReplayError("sockets are blocked here, so the daemon cannot be watched", "daemon-unavailable")
        while socket:
            with suppress(DaemonGone), opened(socket) as channel:
                yield from self._updates(channel)
            if not self._closed.is_set():
                yield Update([], self._request.after_seq, files_changed=False)
            socket = self._next_socket()

    def _updates(self, channel: grpc.Channel) -> Iterator[Update]:
        self._stream = LedgerStub(channel).WatchEvents(self._request)
        for message in () if self._closed.is_set() else self._stream:
            self._request.after_seq = message.last_seq
            yield from_message(Update, message)

    def _next_socket(self) -> str | None:
        """Restarts a daemon that crashed. If it was stopped on purpose, this waits until another client starts it.

        A frozen one is waited for too.
        """
        while not self._closed.wait(_RETRY_SECONDS):
            if has_crashed(self._root) and not self._closed.wait(_CRASH_PAUSE_SECONDS):
                with suppress(ProofReplayError):
                    ensure_daemon(self._root)
            with suppress(DaemonFrozen):
                if socket := running_socket(self._root):
                    return socket
        return None
