"""Collects the oldest evidence by itself once the ledger has outgrown its limit."""

import logging
import threading
import time

from proof_replay_server.app.history.garbage import GarbageCollector
from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.ledger.database import LedgerDatabase
from proof_replay_server.model.config import DEFAULT_LEDGER_MEGABYTES
from proof_replay_server.model.errors import BadConfig
from proof_replay_server.workspace.config_file import read_config
from proof_replay_server.workspace.state import StateFolder

log = logging.getLogger(__name__)

_DAY_SECONDS = 24 * 3600
# Each is tried in turn, until there is room again.
_AGES_IN_DAYS = (90, 30, 7, 1)
# Collecting goes on to this share of the limit, so that the next few prompts do not set it off again.
_ROOM = 0.75
# If it could not get that far, it waits for a day, or until the ledger has grown by this factor.
_GROWTH = 1.25


class SizeKeeper:
    def __init__(
        self, state: StateFolder, database: LedgerDatabase, collector: GarbageCollector, ingester: Ingester
    ) -> None:
        self._state = state
        self._database = database
        self._collector = collector
        self._ingester = ingester
        self._thread: threading.Thread | None = None
        # When it last ran, and the size that it left.
        self._tried_at = 0.0
        self._left_bytes = 0

    @property
    def is_collecting(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def look(self) -> None:
        """Begins to collect, on a thread of its own, if that is due."""
        limit, size = self._limit_bytes(), self._database.size()
        is_worth_trying = size > _GROWTH * self._left_bytes or time.time() > self._tried_at + _DAY_SECONDS
        if 0 < limit < size and is_worth_trying and not (self.is_collecting or self._ingester.is_recording()):
            self._thread = threading.Thread(target=self._collect, args=[limit], name="collector", daemon=True)
            self._thread.start()

    def _limit_bytes(self) -> int:
        """0 for none."""
        try:
            megabytes = read_config(self._state.config)[0].max_ledger_megabytes
        except BadConfig:
            # It may have been meant to turn this off.
            return 0
        if megabytes is None:
            megabytes = 0 if self._database.is_from_0_5 else DEFAULT_LEDGER_MEGABYTES
        return int(megabytes * 10**6)

    def _collect(self, limit: int) -> None:
        before, runs = self._database.size(), 0
        try:
            for days in _AGES_IN_DAYS:
                runs += self._collector.collect_closed(days * _DAY_SECONDS, must_sweep=days == _AGES_IN_DAYS[-1]).runs
                if self._database.size() <= _ROOM * limit:
                    break
        except Exception:
            log.exception("old evidence could not be collected")
        self._tried_at, self._left_bytes = time.time(), self._database.size()
        sizes = (size / 10**6 for size in (before, self._left_bytes))
        log.info("the ledger was over its limit: collected %d runs, from %.1f MB to %.1f MB", runs, *sizes)
