"""The daemon's entry point: `python -m proof_replay_server ROOT [--report]`.

With --report, the client that started it reads one line from its output: `ready`, `busy` or `error SLUG CAUSE`.
"""

import gc
import logging
import os
import sys
from pathlib import Path

from proof_replay_hook.platforms import GRPC_FORK_VARIABLE, real_path
from proof_replay_server.daemon.lock import WorkspaceLock
from proof_replay_server.model.errors import ProofReplayError, StorageFailed
from proof_replay_server.workspace.state import StateFolder


def main() -> int:
    state = StateFolder(Path(real_path(sys.argv[1])))
    reports = "--report" in sys.argv[2:]
    os.umask(0o077)
    logging.basicConfig(level=logging.INFO, handlers=[] if reports else None)

    def report(line: str, in_words: str) -> None:
        if reports:
            print(line, flush=True)
            # The client is about to close the pipe. What native code prints belongs in the log.
            os.dup2(os.open(state.log if line == "ready" else os.devnull, os.O_WRONLY | os.O_APPEND), 2)
            os.dup2(2, 1)
        elif in_words:
            print(f"proof-replay: {in_words}", file=sys.stderr)

    try:
        state.create()
        lock = WorkspaceLock(state.lock)
        if not lock.acquire():
            report("busy", "a daemon is already running in this workspace")
            return 1
        lock.name_holder(state.pid)
        state.timed_out.unlink(missing_ok=True)
        # Imported only now, so that the losers of a race to start leave at once.
        gc.disable()
        os.environ[GRPC_FORK_VARIABLE] = "0"
        from proof_replay_server.daemon.lifetime import serve

        # What the imports made lives as long as the daemon, and need never be searched for garbage.
        gc.freeze()
        # A large change makes millions of small objects, and at the default pace a fifth of its time went here.
        gc.set_threshold(20_000, 20, 20)
        gc.enable()
        serve(state, lock, on_ready=lambda: report("ready", ""))
    except (ProofReplayError, OSError) as error:
        slug = error.slug if isinstance(error, ProofReplayError) else StorageFailed.slug
        report(f"error {slug} {error}", f"{error} [{slug}]")
        return 1
    return 0
