"""What a daemon looks at every few seconds, so that nobody has to look after it."""

import logging
import os
from pathlib import Path

from proof_replay_server.app.wiring import Parts
from proof_replay_server.daemon.lock import WorkspaceLock
from proof_replay_server.model.errors import BadConfig
from proof_replay_server.rpc.activity import Activity
from proof_replay_server.workspace.spool import spooled_recordings
from proof_replay_stubs import version

log = logging.getLogger(__name__)

_IDLE_VARIABLE = "PROOF_REPLAY_IDLE_SECONDS"
_IDLE_SECONDS = 3 * 3600


class Upkeep:
    def __init__(self, parts: Parts, lock: WorkspaceLock, socket: Path, activity: Activity) -> None:
        self._parts = parts
        self._lock = lock
        self._socket = socket
        self._activity = activity
        self._installation = _installation()
        given = os.environ.get(_IDLE_VARIABLE) or str(_IDLE_SECONDS)
        if not given.isdecimal():
            raise BadConfig(f"{_IDLE_VARIABLE} must be a whole number of seconds, or 0 for never")
        self._idle_limit = int(given)

    def look(self) -> str:
        """Why the daemon should end, if it should."""
        parts = self._parts
        # Whatever cleans /tmp may take the socket. The next client starts a new daemon.
        if not (self._lock.is_in_place() and parts.ledger.database.is_in_place() and self._socket.exists()):
            return "the state folder, the ledger or the socket is gone"
        if parts.feed.streams:
            self._activity.note()
        is_followed = bool(parts.feed.streams or spooled_recordings(parts.workspace.state.spool))
        parts.live.poll_if_degraded(is_followed=is_followed)
        reason = self._reason_to_retire()
        try:
            if not reason:
                parts.size_keeper.look()
            # Collecting the spool is also how a stream learns of a pass in watch mode.
            is_busy = bool(reason or parts.feed.streams) and parts.ingester.is_recording()
        except Exception:
            log.exception("the spool or the ledger could not be looked after")
            is_busy = False
        return "" if is_busy else reason

    def _reason_to_retire(self) -> str:
        if _installation() != self._installation:
            return "the package has been upgraded or removed"
        return "it has been idle" if 0 < self._idle_limit < self._activity.idle_seconds else ""


def _installation() -> int | None:
    try:
        return os.stat(version.__file__).st_mtime_ns
    except OSError:
        return None
