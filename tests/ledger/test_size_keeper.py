"""Old evidence is collected by itself past the limit."""

import random
import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest

from proof_replay_server.app.history import size_keeper
from proof_replay_server.app.runs.run import load_run, new_fact
from proof_replay_server.app.runs.start_run import start_run
from proof_replay_server.app.wiring import Parts
from proof_replay_server.ledger import events
from proof_replay_server.model.events import EventType
from proof_replay_server.model.session_events import CycleClosed
from support.rules.world import World
from support.stored_ledgers import FOLDER
from support.waiting import eventually

CONFIG = ".proof-replay/config.json"


def add_run(world, monkeypatch, *, days_ago, is_open=False):
    """Each has 200 KB of its own, and 20 files that they all share."""
    world.write({"big.txt": random.Random(days_ago).randbytes(200_000).hex()})
    world.write({f"src/{n}.js": f"exports.n = {n};" for n in range(20)})
    ledger = world.parts.ledger
    with monkeypatch.context() as patch:
        patch.setattr(events, "timestamp_now", lambda: events.timestamp_of(datetime.now(UTC) - timedelta(days_ago)))
        run_id, _ = start_run(ledger, world.parts.workspace, "A task")
        if not is_open:
            closed = CycleClosed(is_settled=True, delivery_blob=ledger.blobs.put_value({}))
            ledger.events.append(new_fact(run_id, EventType.RUN_COMPLETED, "completed", closed))
    return run_id


def look(world):
    """Whether it began to collect."""
    keeper = world.parts.size_keeper
    before = keeper._thread
    keeper.look()
    eventually(lambda: not keeper.is_collecting)
    return keeper._thread is not before


def collected(world):
    return [event.run_id for event in world.parts.ledger.events.newest_facts(EventType.RUN_COLLECTED, 0, -1)]


@pytest.mark.unit
def test_the_oldest_go_until_there_is_room_and_never_an_open_or_a_recent_run(monkeypatch):
    with World({}) as world:
        oldest = add_run(world, monkeypatch, days_ago=300)
        still_open = add_run(world, monkeypatch, days_ago=200, is_open=True)
        old = [add_run(world, monkeypatch, days_ago=days) for days in (101, 100, 40, 10)]
        recent = add_run(world, monkeypatch, days_ago=0)
        world.restart()
        assert not look(world)
        size = world.parts.ledger.database.size()
        world.write({CONFIG: {"maxLedgerMegabytes": size * 0.95 / 10**6}})
        assert look(world)
        assert collected(world) == [oldest, *old[:2]]
        assert world.state.ledger.stat().st_size < size - 600_000

        world.restart()
        world.write({CONFIG: {"maxLedgerMegabytes": 0.01}})
        assert look(world)
        assert collected(world) == [oldest, *old]
        assert not look(world)
        with monkeypatch.context() as patch:
            tomorrow = time.time() + 25 * 3600
            patch.setattr(size_keeper, "time", type("Clock", (), {"time": lambda: tomorrow}))
            assert look(world)

        world.restart()
        ledger = world.parts.ledger
        for run_id in (still_open, recent):
            run = load_run(ledger, run_id)
            assert ledger.blobs.base_of(run.started.baseline_blob)
            assert all(map(ledger.blobs.get, run.baseline.values()))


@pytest.mark.unit
@pytest.mark.parametrize(
    ("is_old", "config", "collects"),
    [
        (False, {}, True),
        (False, {"maxLedgerMegabytes": 0}, False),
        (False, {"maxLedgerMegabytes": "none"}, False),
        (True, {}, False),
        (True, {"maxLedgerMegabytes": 0.01}, True),
    ],
)
def test_it_is_on_by_default_only_in_a_new_workspace(monkeypatch, is_old, config, collects):
    monkeypatch.setattr(size_keeper, "DEFAULT_LEDGER_MEGABYTES", 0.01)
    with World({}) as world:
        if is_old:
            world.parts.close()
            shutil.copyfile(FOLDER / "0.5.0/ledger.db", world.state.ledger)
            world.parts = Parts(world.state)
        run_id = add_run(world, monkeypatch, days_ago=100)
        world.write({CONFIG: config}).restart()
        assert look(world) is collects
        assert (run_id in collected(world)) is collects


def test_the_daemon_looks_at_the_size(buggy):
    buggy.write({CONFIG: {"maxLedgerMegabytes": 0.01}}).start()
    eventually(lambda: "over its limit: collected 0 runs" in buggy.read(".proof-replay/daemon.log"))
