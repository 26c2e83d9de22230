import hashlib
import sqlite3

import pytest

from proof_replay.connection import call
from proof_replay.errors import ProofReplayError
from proof_replay_stubs.ledger_pb2 import AppendEventRequest, AppendEventsRequest
from proof_replay_stubs.ledger_pb2_grpc import LedgerStub
from support import fees
from support.ledgers import ledger_of


def append(project, **fields):
    return call(project.root, lambda channel: LedgerStub(channel).AppendEvent(AppendEventRequest(**fields))).event


def test_it_is_in_wal_mode_and_refuses_all_but_appending(started):
    with ledger_of(started) as ledger:
        assert ledger.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        for statement in (
            "UPDATE events SET status = 'passed'",
            "DELETE FROM events",
            "INSERT OR REPLACE INTO events SELECT * FROM events",
            "UPDATE blobs SET content = ''",
            "DELETE FROM blobs",
        ):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                ledger.execute(statement)


def test_an_event_sent_twice_is_stored_once_and_its_id_cannot_be_reused(started):
    assert append(started, id="evt_1", type="note") == append(started, id="evt_1", type="note")
    for fields, cause in (({"id": "evt_1"}, "a different event"), ({"id": "fact_1"}, "the daemon's own")):
        with pytest.raises(ProofReplayError, match=cause):
            append(started, type="other", **fields)
    assert [event.type for event in started.events()] == ["task.started", "note"]


def test_a_stream_stores_each_batch_whole_or_not_at_all(started):
    def send(*batches):
        requests = [AppendEventsRequest(events=[{"id": name, "type": name} for name in batch]) for batch in batches]
        return call(started.root, lambda channel: [r.seqs for r in LedgerStub(channel).AppendEvents(iter(requests))])

    assert send("ab", "bc") == [[2, 3], [3, 4]]
    with pytest.raises(ProofReplayError, match="type is empty"):
        send("d", "e ")
    assert [event.type for event in started.events()][1:] == list("abcd")


def test_acknowledged_events_outlive_a_kill_and_come_back_in_order_across_pages(started):
    ids = [append(started, type="note", data_json=f'{{"text": "{"x" * 300_000}"}}').id for _ in range(20)]
    started.sh(f"kill -9 {started.workspace.daemon_status().pid}")
    assert [event.id for event in started.events()][1:] == ids
    assert not started.status()["passed"]


@pytest.mark.parametrize(("size", "cause"), [(2_000_000, "over 1 MiB"), (20_000_000, "over 17 MiB")])
def test_an_oversized_event_is_refused(started, size, cause):
    with pytest.raises(ProofReplayError, match=cause):
        append(started, type="note", data_json=f'{{"text": "{"x" * size}"}}')


@pytest.mark.parametrize("kind", ["newer", "damaged"])
def test_a_ledger_that_cannot_be_used_is_refused_untouched(started, kind):
    started.cli("daemon", "stop")
    path = started.root / ".proof-replay" / "ledger.db"
    if kind == "newer":
        with ledger_of(started) as ledger:
            ledger.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('ledger', '9999_future')")
    else:
        path.write_bytes(b"not a database" * 999)
    before = path.read_bytes()
    done = started.cli("status", expect=1)
    assert kind in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert path.read_bytes() == before


def test_an_altered_blob_is_noticed(fixed):
    fixed.cli("daemon", "stop")
    stored = [event for event in fixed.events() if event.type == "test.completed"]
    red, green = (event.data["testRuns"][0]["blob"] for event in stored)
    with ledger_of(fixed) as ledger:
        ledger.execute("DROP TRIGGER blobs_no_update")
        ledger.execute(
            "UPDATE blobs SET content = (SELECT content FROM blobs WHERE hash = ?) WHERE hash = ?", [green, red]
        )
    assert "was altered" in fixed.cli("finish", expect=1).stderr


def test_secrets_and_ignored_files_are_never_stored(buggy):
    files = {".env.local": "KEY=1", "private/key.txt": "KEY=2", ".gitignore": "private/"}
    buggy.write(files).start()
    with ledger_of(buggy) as ledger:
        stored = {digest for (digest,) in ledger.execute("SELECT hash FROM blobs")}
    kept = [name for name in (*files, fees.SOURCE) if hashlib.sha256(buggy.read(name).encode()).hexdigest() in stored]
    assert kept == [".gitignore", fees.SOURCE]
