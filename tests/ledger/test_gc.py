import json
import random
import sqlite3

import pytest

from proof_replay_server.ledger.database import LedgerDatabase
from proof_replay_server.ledger.events import EventLog
from support import fees
from support.agent import Agent
from support.ledgers import ledger_of
from support.waiting import eventually


def gc(project, age="0s"):
    return json.loads(project.cli("gc", "--older-than", age, "--json").stdout)


def test_old_runs_lose_their_blobs_and_keep_their_chain_and_an_open_run_keeps_all(buggy):
    buggy.write({"big.txt": random.Random(0).randbytes(500_000).hex()})
    old = buggy.start()
    buggy.append(fees.TESTS, fees.REGRESSION_TEST)
    buggy.red()
    fees.fix(buggy)
    buggy.test()
    buggy.assert_proven()
    buggy.write({"big.txt": "small"}).start()
    buggy.edit(fees.TESTS, "6", "9")
    buggy.red()
    buggy.edit(fees.SOURCE, "days * 2", "days * 3")
    buggy.workspace.stop_daemon()
    ledger, events = buggy.root / ".proof-replay/ledger.db", list(buggy.workspace.events(old))
    size = ledger.stat().st_size

    assert gc(buggy, "1d")["runs"] == 0
    collected = gc(buggy)
    assert collected["runs"] == 1
    assert min(size - ledger.stat().st_size, collected["freedBytes"]) > 400_000
    assert gc(buggy) == {"runs": 0, "blobs": 0, "freedBytes": 0}
    assert list(buggy.workspace.events(old))[:-1] == events
    assert "`gc` has dropped" in buggy.cli("status", "--run", old, expect=1).stderr
    assert [session.cycles[0].delivery is not None for session in buggy.workspace.sessions()] == [True, False]
    with ledger_of(buggy) as connection, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        connection.execute("DELETE FROM blobs")
    buggy.workspace.stop_daemon()
    database = LedgerDatabase(ledger)
    assert EventLog(database).verified_facts(old)[-1].type == "run.collected"
    database.close()
    buggy.test()
    buggy.assert_proven()
    assert "days * 2" in buggy.cli("report").stdout


def test_a_session_keeps_its_unchecked_edits_and_works_on_after_it_was_collected(buggy):
    buggy.append(fees.TESTS, 'test("runs", () => { lateFee(3); });')
    buggy.cli("claude", "install")
    agent = Agent(buggy).begin()
    for before, after in (("days * 1", "days * 2"), ("days * 2", "days * 3")):
        agent.edit(fees.SOURCE, before, after)
        assert gc(buggy)["runs"] == 0
        assert "src/fee.js" in agent.blocked()
        agent.run("npm test")
        assert agent.allowed().startswith("checked")
        assert gc(buggy)["runs"] == 1
        agent.prompt("Go on")
    assert len(agent.session()["cycles"]) == 3


def test_it_refuses_a_bad_age_and_waits_for_a_test_run(started):
    assert "such as 30d" in started.cli("gc", "--older-than", "30", expect=1).stderr
    client = started.spawn("test", "--", "sh", "-c", "touch up.log; exec sleep 100")
    eventually((started.root / "up.log").exists)
    assert "being recorded" in started.cli("gc", "--older-than", "1d", expect=1).stderr
    client.terminate()
    client.communicate(timeout=30)


def test_the_recording_of_a_run_with_a_broken_chain_does_not_hold_it_up_for_ever(started):
    client = started.spawn("test", "--", "sh", "-c", "touch up.log; until test -e go.log; do sleep 0.1; done")
    eventually((started.root / "up.log").exists)
    with ledger_of(started) as ledger:
        ledger.execute("DROP TRIGGER events_no_update")
        ledger.execute("UPDATE events SET status = 'passed' WHERE seq = 1")
    started.write({"go.log": ""})
    assert "broken" in client.communicate(timeout=60)[1]
    assert gc(started, "1d")["runs"] == 0
    assert not list((started.root / ".proof-replay/spool").glob("rec_*"))
