"""The daemon's updates as server-sent events."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from anyio import CapacityLimiter, to_thread

from proof_replay.connection import opened
from proof_replay.conversion import to_json
from proof_replay.errors import ProofReplayError
from proof_replay.launcher import running_socket
from proof_replay.types import Update
from proof_replay.watch import Watch
from proof_replay_stubs.daemon_pb2 import GetStatusRequest
from proof_replay_stubs.daemon_pb2_grpc import DaemonStub

# The page counts on a heartbeat within the sum of these two.
_HEARTBEAT_SECONDS = 1.5
_PATIENCE_SECONDS = 3


async def server_sent(watch: Watch, watches: set[Watch], heartbeat_root: Path | None) -> AsyncIterator[str]:
    """With a root, a quiet stream has heartbeats, each of which says whether that workspace's daemon answers."""
    watches.add(watch)
    # Calls that wait for a frozen daemon may hold all of the shared threads.
    updates, own_threads = iter(watch), CapacityLimiter(2)

    async def next_update() -> Update | None:
        # Ending the stream is enough after an error: the browser reconnects by itself.
        with suppress(ProofReplayError):
            return await to_thread.run_sync(next, updates, None, abandon_on_cancel=True, limiter=own_threads)
        return None

    coming = asyncio.create_task(next_update())
    try:
        yield "retry: 1000\n\n"
        while True:
            await asyncio.wait([coming], timeout=_HEARTBEAT_SECONDS if heartbeat_root else None)
            if heartbeat_root and not coming.done():
                daemon = await to_thread.run_sync(_daemon_state, heartbeat_root, limiter=own_threads)
                yield f"event: heartbeat\ndata: {json.dumps({'daemon': daemon})}\n\n"
            elif update := coming.result():
                coming = asyncio.create_task(next_update())
                yield _as_events(update)
            else:
                return
    finally:
        coming.cancel()
        watch.close()
        watches.discard(watch)


def _as_events(update: Update) -> str:
    parts = [f"id: {event.seq}\nevent: proof-event\ndata: {to_json(event, None)}\n\n" for event in update.events]
    if not update.is_connected or update.files_changed:
        parts.append(f"event: {'files-changed' if update.is_connected else 'disconnected'}\ndata: {{}}\n\n")
    return "".join(parts)


def _daemon_state(root: Path) -> str:
    """It never starts a daemon, since one may have been stopped on purpose."""
    with suppress(ProofReplayError):
        socket = running_socket(root, _PATIENCE_SECONDS)
        if socket is None:
            return "stopped"
        with opened(socket) as channel:
            DaemonStub(channel).GetStatus(GetStatusRequest(), timeout=_PATIENCE_SECONDS)
            return "answers"
    return "silent"
