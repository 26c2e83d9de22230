"""Ledgers that released versions wrote. `make release-baselines` adds this version's."""

import json
import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

from proof_replay.conversion import to_json
from proof_replay_stubs.version import VERSION
from support import fees
from support.agent import Agent
from support.browser import report_usage
from support.project import REPOSITORY, Project

FOLDER = REPOSITORY / "tests" / "ledger" / "released"


def read_whole(workspace):
    """What the ledger holds, by way of every kind of blob. A verdict is that at the run's last event."""
    events = list(workspace.events(all_runs=True))
    collected = {event.run_id for event in events if event.type == "run.collected"}
    verdicts = {
        run.run_id: workspace.report(run.run_id, at_seq=events[-1].seq)
        for run in workspace.runs()
        if run.run_id not in collected
    }
    test_runs = [
        (stored["summary"]["id"], event.run_id)
        for event in events
        if event.type == "test.completed" and event.run_id in verdicts
        for stored in event.data["testRuns"]
    ]
    recorded = [session for session in workspace.sessions() if session.provider != "imported"]
    whole = {
        "events": [(event.seq, event.id, event.timestamp, event.origin, event.type) for event in events],
        "runs": list(workspace.runs()),
        "cycles": [(c.prompt, c.tokens, c.delivery) for session in recorded for c in session.cycles],
        "checks": {run_id: {c.id: c.passed for c in own.verdict.checks} for run_id, own in verdicts.items()},
        "diffs": {run_id: own.files for run_id, own in verdicts.items()},
        "results": [(workspace.test_results(*ids), workspace.executions(*ids)) for ids in test_runs],
    }
    return json.loads(to_json(whole))


def work(project):
    project.write(fees.FILES | {".proof-replay/config.json": {"proofPolicy": {"requireReproduction": False}}}).start()
    project.append(fees.SOURCE, "label(0);\n")
    project.test()
    project.cli("finish")
    project.workspace.collect_garbage(timedelta(0))
    (project.root / ".proof-replay/config.json").unlink()

    project.start()
    project.append(fees.TESTS, fees.REGRESSION_TEST)
    project.red()
    project.cli("diagnose", "--summary", "A day costs 1 \u20ac")
    fees.fix(project)
    project.test()
    project.challenge("--mutate", expect=None)
    project.assert_proven()

    project.cli("claude", "install")
    agent = Agent(project).begin("Name the currency")
    agent.read(fees.SOURCE)
    agent.edit(fees.SOURCE, 'fee + " due"', "`${fee} due`")
    agent.blocked()
    agent.run("npm test")
    agent.allowed()
    report_usage(agent, "one", input_tokens=90, output_tokens=20)
    lines = (FOLDER.parent / "samples/npm-tool/events.ndjson").read_bytes().splitlines(keepends=True)
    project.write({"old.log": b"".join(lines[:11])}).cli("import", "old.log")


def main():
    target = FOLDER / VERSION
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch, "project"), Path(scratch, "home"))
        work(project)
        (target / "expected.json").write_text(json.dumps(read_whole(project.workspace)) + "\n")
        project.workspace.stop_daemon()
        shutil.copyfile(project.root / ".proof-replay/ledger.db", target / "ledger.db")


if __name__ == "__main__":
    main()
