"""A daemon's life: lock, listen, serve, stop."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from logging.handlers import RotatingFileHandler

from proof_replay_server.app.recordings.begin_recording import refresh_plans
from proof_replay_server.app.wiring import Parts
from proof_replay_server.daemon.address import new_socket_path, publish_address
from proof_replay_server.daemon.lock import WorkspaceLock
from proof_replay_server.daemon.upkeep import Upkeep
from proof_replay_server.ledger.events import timestamp_now
from proof_replay_server.model.limits import MIB
from proof_replay_server.rpc.activity import Activity
from proof_replay_server.rpc.daemon_service import Identity
from proof_replay_server.rpc.file_relay import FileRelay
from proof_replay_server.rpc.server import build_server
from proof_replay_server.workspace.edit_notes import remove_old_notes
from proof_replay_server.workspace.shell_plans import remove_old_link
from proof_replay_server.workspace.spool import spooled_recordings
from proof_replay_server.workspace.state import StateFolder
from proof_replay_stubs.version import VERSION

log = logging.getLogger(__name__)

_CHECK_SECONDS = 2
_GRACE_SECONDS = 10
# After each query or stat, a hook's thread waits this long for a busy one to give way. Python's default is 5 ms.
_SWITCH_SECONDS = 0.00002


def serve(state: StateFolder, lock: WorkspaceLock, on_ready: Callable[[], None]) -> None:
    """Serve until told to stop, or until there is a reason to end."""
    log_file = RotatingFileHandler(state.log, maxBytes=MIB, backupCount=1)
    # Once the folder is gone, a log at that path is a successor's.
    log_file.addFilter(lambda _: lock.is_in_place())
    logging.getLogger().addHandler(log_file)
    for handler in logging.getLogger().handlers:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())

    sys.setswitchinterval(_SWITCH_SECONDS)

    # Before the ledger is opened, so that the user's tools work again even if that fails.
    remove_old_link(state.shell_plans)
    for recording in spooled_recordings(state.spool):
        recording.rename_old_notes()

    parts = Parts(state)
    socket = new_socket_path(state)
    remove_old_notes(state.edit_notes)
    identity = Identity(os.getpid(), str(socket), str(state.root), VERSION, timestamp_now())
    relay = FileRelay(state.file_calls, str(socket))
    activity = Activity()
    upkeep = Upkeep(parts, lock, socket, activity)
    server = build_server(parts, identity, activity, stopping.set)
    socket.chmod(0o600)
    # Before any new hook is served, so that the edits of one session are on record before another's call ends.
    parts.hooks.catch_up()
    server.start()
    try:
        publish_address(state, socket)
        parts.live.start(on_change=lambda: _follow_change(parts))
        log.info("serving %s on %s, pid %d", state.root, socket, identity.pid)
        parts.sampler.start()
        relay.start()
        on_ready()
        while not stopping.wait(_CHECK_SECONDS):
            if reason := upkeep.look():
                log.info("ending: %s", reason)
                break
            relay.sweep()
    finally:
        if lock.is_in_place():
            state.address.unlink(missing_ok=True)
        parts.feed.close()
        relay.stop()
        parts.sampler.stop()
        server.stop(_GRACE_SECONDS).wait()
        socket.unlink(missing_ok=True)
        parts.close()
        log.info("stopped")


def _follow_change(parts: Parts) -> None:
    def may_go_on() -> bool:
        # Beside a busy thread, a hook that stats the tree hands the interpreter over for each file.
        parts.right_of_way.give()
        return parts.live.wait_until_idle()

    refresh_plans(parts.ledger, parts.workspace)
    parts.workspace.mentions.read_ahead(parts.live.files(), may_go_on)
