"""The ledger's speed and growth, and what an idle daemon costs."""

import json
import os
import time
from pathlib import Path

from benchmarks.dashboard import QuickAgent
from benchmarks.suites import module_text
from benchmarks.timing import SCALE, medians, report, scratch_project
from proof_replay.connection import call
from proof_replay_stubs.ledger_pb2 import AppendEventsRequest
from proof_replay_stubs.ledger_pb2_grpc import LedgerStub
from support import fees
from support.ledgers import ledger_of

DATA = json.dumps({"summary": "Read src/area1/module1.js", "toolUseId": "toolu_0123456789", "tool": "Read"})
BATCH = 100


def appending():
    count = 20_000 * SCALE
    with scratch_project() as project:
        project.write(fees.FILES).start()
        batch = AppendEventsRequest(events=[{"type": "note", "data_json": DATA}] * BATCH)

        def plain_writes():
            with (project.root.parent / "floor").open("wb", buffering=0) as file:
                for _ in range(count // BATCH):
                    file.write(batch.SerializeToString())
                    os.fsync(file.fileno())

        def stream(channel):
            replies = LedgerStub(channel).AppendEvents(batch for _ in range(count // BATCH))
            assert sum(len(reply.seqs) for reply in replies) == count

        floor, measured = medians(3, plain_writes, lambda: call(project.root, stream))
    report(
        f"an event on one stream: {count / measured:,.0f} a second", floor, measured, measured / count * 1e6, 200, " us"
    )


def large_ledger():
    """The same verdict, in a new ledger and in one with a million events of 5,000 earlier runs, times the scale."""
    with scratch_project() as small, scratch_project() as large:
        large.write(fees.FILES).cli("scan")
        large.workspace.stop_daemon()
        kinds = {0: "task.started", 199: "cycle.closed"}
        rows = (
            (f"old_{n}", f"run_old_{n // 200}", kinds.get(n % 200, "tool.completed"), DATA, f"{n:064x}")
            for n in range(1_000_000 * SCALE)
        )
        with ledger_of(large) as ledger:
            columns = "id, run_id, type, data, hash, schema_version, timestamp, origin, status, node_ids"
            rest = "3, '2026-01-01T00:00:00.000Z', 'fact', 'completed', '[]'"
            ledger.execute("BEGIN")
            ledger.executemany(f"INSERT INTO events ({columns}) VALUES (?, ?, ?, ?, ?, {rest})", rows)
            ledger.execute("COMMIT")
        for project in (small, large):
            project.write(fees.FILES).start()
            project.append(fees.TESTS, fees.REGRESSION_TEST)
            project.red()
            fees.fix(project)
            project.test()
            assert project.status()["proven"]
        floor, measured = medians(100, small.workspace.evaluate, large.workspace.evaluate)
    report(f"a verdict, after {SCALE} million events", floor, measured, measured / floor, 1.2, "x")


def growth():
    """Prompt cycles of ten reads, an edit and a test run, in a repository of 1,000 files, times the scale."""
    with scratch_project() as project:
        paths = [f"src/area{n % 40}/module{n}.js" for n in range(1000 * SCALE)]
        project.write(fees.FILES | {path: module_text(n) for n, path in enumerate(paths)})
        project.append(fees.TESTS, 'test("runs", () => { lateFee(3); });')
        project.cli("claude", "install")
        agent = QuickAgent(project).begin()

        def size():
            project.workspace.stop_daemon()
            return (project.root / ".proof-replay/ledger.db").stat().st_size

        before = size()
        for cycle in range(25):
            agent.prompt("Change the fee")
            for path in paths[cycle * 10 :][:10]:
                agent.read(path)
            agent.edit(fees.SOURCE, "return days * ", "return days * 1 * ")
            agent.run("npm test")
            agent.allowed()
        events = len(list(project.workspace.events(all_runs=True)))
        report("the ledger's growth for 1,000 events", 0, 0, (size() - before) / events / 1000, None, " MB")
        project.cli("gc", "--older-than", "0s")
        report("what is left of it after gc", 0, 0, (size() - before) / events / 1000, None, " MB")


def idle():
    with scratch_project() as project:
        project.write({f"src/area{n % 40}/module{n}.js": module_text(n) for n in range(1000 * SCALE)}).cli("scan")
        threads = Path(f"/proc/{project.workspace.start_daemon().pid}/task")

        def seconds_on_a_core():
            return sum(int(path.read_text().split()[0]) for path in threads.glob("*/schedstat")) / 1e9

        time.sleep(25)
        before = seconds_on_a_core()
        time.sleep(20)
        report("an idle daemon's share of one core", 0, 0, (seconds_on_a_core() - before) / 20 * 100, None, " %")
