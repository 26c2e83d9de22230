"""A daemon's life: lock, listen, serve, stop."""

import logging
import os
import signal
import threading
from collections.abc import Callable
from importlib.metadata import version
from logging.handlers import RotatingFileHandler
from pathlib import Path

from proof_replay_server.app.begin_recording import refresh_plans
from proof_replay_server.app.context import Context
from proof_replay_server.app.hooks import HookHandler
from proof_replay_server.app.token_sampler import TokenSampler
from proof_replay_server.daemon.address import new_socket_path, publish_address
from proof_replay_server.daemon.lock import WorkspaceLock
from proof_replay_server.ledger.events import timestamp_now
from proof_replay_server.model.limits import MIB
from proof_replay_server.rpc.daemon_service import Identity
from proof_replay_server.rpc.file_relay import FileRelay
from proof_replay_server.rpc.server import build_server
from proof_replay_server.workspace.state import StateFolder

log = logging.getLogger(__name__)

_CHECK_SECONDS = 2
_GRACE_SECONDS = 10


def serve(state: StateFolder, lock: WorkspaceLock, on_ready: Callable[[], None]) -> None:
    """Serve until told to stop, or until the workspace or the socket is gone."""
    logging.getLogger().addHandler(RotatingFileHandler(state.log, maxBytes=MIB, backupCount=1))
    for handler in logging.getLogger().handlers:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())

    context = Context(state)
    socket = new_socket_path(state.root)
    identity = Identity(os.getpid(), str(socket), str(state.root), version("proof-replay"), timestamp_now())
    sampler = TokenSampler(context)
    hooks = HookHandler(context, sampler)
    relay = FileRelay(state.file_calls, str(socket))
    server = build_server(context, identity, hooks, sampler, stopping.set)
    socket.chmod(0o600)
    server.start()
    try:
        publish_address(state, socket)
        context.live.start(on_change=lambda: refresh_plans(context))
        log.info("serving %s on %s, pid %d", state.root, socket, identity.pid)
        sampler.start()
        relay.start()
        hooks.catch_up()
        on_ready()
        _wait(stopping, lock, socket, relay.sweep)
    finally:
        if lock.is_in_place():
            state.address.unlink(missing_ok=True)
        context.feed.close()
        relay.stop()
        sampler.stop()
        server.stop(_GRACE_SECONDS).wait()
        socket.unlink(missing_ok=True)
        context.close()
        log.info("stopped")


def _wait(stopping: threading.Event, lock: WorkspaceLock, socket: Path, meanwhile: Callable[[], None]) -> None:
    while not stopping.wait(_CHECK_SECONDS):
        meanwhile()
        # Whatever cleans /tmp may take the socket. The next client starts a new daemon.
        if not (lock.is_in_place() and socket.exists()):
            log.warning("the state folder or the socket is gone")
            return
