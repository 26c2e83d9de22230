"""Serves clients in a sandbox that blocks sockets. They pass the same messages as files, in `spool/calls/`.

`ID.request` is the method's path, a newline, and each message after its length in four bytes.
`ID.reply` is `ok` or `error SLUG`, a newline, and the reply's message or the error's cause.
`ID.ping` is only removed, which shows a waiting client that the daemon is not frozen.
"""

import logging
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import grpc
from watchdog.events import FileCreatedEvent, FileMovedEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from proof_replay_server.model.limits import MAX_HOOK_BYTES
from proof_replay_server.rpc.errors import SLUG_KEY

log = logging.getLogger(__name__)

_OPTIONS = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
# A hook's payload names files outside the root, which a sandbox may not be allowed to read.
_NOT_RELAYED = "/proof_replay.v1.Hooks/"


class FileRelay(FileSystemEventHandler):
    def __init__(self, folder: Path, socket: str) -> None:
        self._folder = folder
        self._socket = socket
        self._pool = ThreadPoolExecutor(4, thread_name_prefix="relay")
        self._observer = Observer()

    def start(self) -> None:
        try:
            self._observer.schedule(self, str(self._folder), event_filter=[FileMovedEvent, FileCreatedEvent])
            self._observer.start()
        except OSError as error:
            log.warning("calls from a sandbox will be slow, as their folder cannot be watched: %s", error)
        self.sweep()

    def stop(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: FileSystemEvent) -> None:
        # FSEvents may tell of a rename as a creation.
        if os.fsdecode(event.dest_path or event.src_path).endswith((".request", ".ping")):
            self.sweep()

    def sweep(self) -> None:
        for ping in self._folder.glob("*.ping"):
            ping.unlink(missing_ok=True)
        # Without its socket the daemon is about to end, and the client then starts another.
        for path in self._folder.glob("*.request") if os.path.exists(self._socket) else ():
            # Only the thread that manages to rename the request handles it.
            with suppress(OSError):
                self._pool.submit(self._answer, path.rename(path.with_suffix(".taken")))

    def _answer(self, path: Path) -> None:
        try:
            with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as request:
                reply = self._call(request)
            with path.with_suffix(".draft").open("xb") as draft:
                draft.write(reply)
            path.with_suffix(".draft").rename(path.with_suffix(".reply"))
            path.unlink()
        except OSError as error:
            log.warning("a call from a sandbox was not answered: %s", error)

    def _call(self, request: BinaryIO) -> bytes:
        method = request.readline(200).decode(errors="replace").strip()
        if not method.startswith("/proof_replay.v1.") or method.startswith(_NOT_RELAYED) or not method.isascii():
            return b"error bad-input\nthat method is not served through files"
        with grpc.insecure_channel(f"unix:{self._socket}", _OPTIONS) as channel:
            try:
                # On the wire, a call with one request is a stream of one.
                send: grpc.StreamUnaryMultiCallable[bytes, bytes] = channel.stream_unary(method)
                reply = send(_messages(request))
            except grpc.RpcError as error:
                metadata: Any = error.trailing_metadata() or ()
                return f"error {dict(metadata).get(SLUG_KEY, 'daemon-unavailable')}\n{error.details()}".encode()
        return b"ok\n" + reply


def _messages(request: BinaryIO) -> Iterator[bytes]:
    while length := request.read(4):
        yield request.read(min(int.from_bytes(length), MAX_HOOK_BYTES))
