"""Calls to the daemon as files, for a sandbox that blocks sockets. The server's file_relay.py has their format."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from proof_replay.errors import DaemonFrozen, DaemonGone, ProofReplayError
from proof_replay.launcher import is_outdated, is_serving
from proof_replay.roots import STATE_FOLDER

_PATIENCE_SECONDS = 600
# Without a watcher, the daemon looks for files only every 2 s.
_PICK_UP_SECONDS = 10
_PING_SECONDS = 1
_POLL_SECONDS = 0.01


class FileChannel:
    """Implements the part of `grpc.Channel` that the generated stubs use."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def unary_unary(self, method: str, **codecs: Any) -> Callable[..., object]:
        return lambda request, **_options: self.stream_unary(method, **codecs)([request])

    def stream_unary(self, method: str, **codecs: Any) -> Callable[[Iterable[object]], object]:
        encode, decode = codecs["request_serializer"], codecs["response_deserializer"]
        return lambda requests: decode(self._exchange(method, map(encode, requests)))

    def unary_stream(self, _method: str, **_codecs: Any) -> None:
        """Replies cannot be streamed through files. This exists only because a stub's constructor calls it."""

    stream_stream = unary_stream

    def _exchange(self, method: str, messages: Iterable[bytes]) -> bytes:
        draft = self._root / STATE_FOLDER / "spool" / "calls" / os.urandom(9).hex()
        request, reply = draft.with_suffix(".request"), draft.with_suffix(".reply")
        try:
            with draft.open("xb") as file:
                file.write(f"{method}\n".encode())
                file.writelines(len(message).to_bytes(4) + message for message in messages)
            draft.rename(request)
            self._wait_for(request, reply)
            status, _, body = reply.read_bytes().partition(b"\n")
        finally:
            for path in (draft, request, reply, draft.with_suffix(".ping")):
                path.unlink(missing_ok=True)
        if status != b"ok":
            slug = status.decode().removeprefix("error ")
            raise (DaemonGone if slug == "daemon-unavailable" else ProofReplayError)(body.decode(), slug)
        return body

    def _wait_for(self, request: Path, reply: Path) -> None:
        """A daemon that lives takes the request away at once, and so it does with each ping that follows."""
        left, left_at, ping = request, time.monotonic(), request.with_suffix(".ping")
        deadline = left_at + _PATIENCE_SECONDS
        while not reply.exists():
            if not is_serving(self._root) and not reply.exists():
                raise DaemonGone("the daemon stopped before it answered", "daemon-unavailable")
            waited = time.monotonic() - left_at
            if time.monotonic() > deadline or (waited > _PICK_UP_SECONDS and left.exists()):
                raise DaemonFrozen
            # Version 0.5.0 leaves a ping where it is.
            if waited > _PING_SECONDS and not left.exists() and not is_outdated(self._root):
                request.with_suffix("").touch()
                left, left_at = request.with_suffix("").rename(ping), time.monotonic()
            time.sleep(_POLL_SECONDS)
