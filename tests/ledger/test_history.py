"""export and import."""

import json
import os
import pty
import shutil
from pathlib import Path

import pytest

from support.agent import Agent

NPM_LEDGER = Path(__file__).with_name("samples") / "npm-tool"
LINES = (NPM_LEDGER / "events.ndjson").read_bytes()
PROVEN_THERE = "run_20261225155821_d2b15c"


def events_in(text):
    return [{k: v for k, v in json.loads(line).items() if k not in ("seq", "origin")} for line in text.splitlines()]


def imported(project, path):
    return json.loads(project.cli("import", path, "--json").stdout)


def test_the_npm_tools_history_comes_in_once_proves_nothing_and_goes_out_as_it_came(buggy):
    shutil.copytree(NPM_LEDGER, buggy.root / ".proof-replay")
    assert "proof-replay import .proof-replay" in buggy.cli("init").stderr
    assert PROVEN_THERE in buggy.cli("import", ".proof-replay").stdout
    again = imported(buggy, ".")
    assert (again["added"], again["known"], len(again["runIds"])) == (0, 113, 2)
    assert events_in(buggy.cli("export").stdout) == events_in(LINES)
    assert all(line.endswith("(claim)") for line in buggy.cli("replay", "--run", PROVEN_THERE).stdout.splitlines())
    for command in ("status", "finish", "report"):
        assert "imported history" in buggy.cli(command, "--run", PROVEN_THERE, expect=1).stderr
    assert "no open run" in buggy.cli("finish", expect=1).stderr


def test_init_asks_in_a_terminal(buggy):
    shutil.copytree(NPM_LEDGER, buggy.root / ".proof-replay")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    assert "unverified history: 113" in buggy.spawn("init", stdin=terminal).communicate(timeout=60)[0]
    os.close(keyboard)
    os.close(terminal)


def test_an_export_is_only_claims_elsewhere_and_nothing_new_at_home(fixed, new_project):
    run_id = fixed.assert_proven()["runId"]
    export, other = fixed.cli("export").stdout, new_project("other")
    events = events_in(export)
    assert {event.keys() == events_in(LINES)[0].keys() for event in events} == {True}
    assert {event["sessionId"] for event in events} == {next(fixed.workspace.sessions()).id}
    other.write({"export.ndjson": export.encode()})
    assert imported(fixed, other.root / "export.ndjson")["added"] == 0
    assert imported(other, "export.ndjson")["added"] == len(events)
    assert events_in(other.cli("export").stdout) == events
    assert "imported history" in other.cli("status", "--run", run_id, expect=1).stderr


def test_an_export_ties_events_to_prompts_agents_workflows_and_parents_and_an_import_keeps_that(installed, new_project):
    installed.write({".proof-replay/config.json": {"workflowContracts": [{"id": "fixes", "name": "Fixes"}]}})
    agent = Agent(installed).begin()
    agent.use("TaskCreate", response={"task": {"id": "7"}}, subject="Read up")
    agent.start_call("Agent", description="Read", prompt="Read the fee", subagent_type="reader")
    agent.fields = {"agent_id": "helper", "agent_type": "reader"}
    agent.hook("SubagentStart")
    agent.read("README.md")
    export = installed.cli("export").stdout
    events = [event for event in events_in(export) if event["cycleId"]]
    main, helper = agent.session()["cycles"][0]["agents"]
    for event in events:
        own = helper if event["data"].get("agentId") == "helper" else main
        assert (event["agentRunId"], event["promptId"]) == (own["id"], own["parentPromptId"])
        assert event["workflowRunId"] == ("7" if event["type"] == "workflow.task.created" else "fixes")
    last = {event["type"]: event for event in events}
    spawning = next(event for event in events if event["type"] == "agent.spawned")
    assert last["tool.completed"]["agentRunId"] == helper["id"]
    assert last["tool.completed"]["parentEventId"] == last["tool.prepared"]["id"]
    assert last["tool.prepared"]["parentEventId"] == spawning["id"]

    other = new_project("other").write({"export.ndjson": export.encode()})
    imported(other, "export.ndjson")
    assert events_in(other.cli("export").stdout) == events_in(export)


def test_a_bom_crlf_version_1_and_bad_lines(project):
    old = {
        "id": "old",
        "timestamp": "2026-01-01T01:00:00+01:00",
        "runId": "run_1",
        "type": "x",
        "data": {"a": "\ud83d"},
    }
    bad = [old | {"id": "\ud83d"}, old | {"schemaVersion": 9}, old | {"status": "great"}, [], {"id": "x"}]
    more = "".join(f"{json.dumps(line)}\n" for line in (old, old, *bad)) + "[" * 50_000 + '\n\n{"id": "torn'
    project.write({"in.ndjson": b"\xef\xbb\xbf" + (LINES + more.encode()).replace(b"\n", b"\r\n")})
    found = imported(project, "in.ndjson")
    assert (found["added"], found["known"]) == (114, 1)
    assert [warning.split()[1] for warning in found["warnings"]] == ["116", "117", "118", "119", "120", "121", "123"]
    *same, last = events_in(project.cli("export").stdout)
    assert same == events_in(LINES)
    assert (last["timestamp"], last["data"]) == ("2026-01-01T00:00:00.000Z", old["data"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "is neither a file nor a folder"),
        (LINES.decode().encode("utf-16"), "UTF-8"),
        (b"x" * 5_000_000, "line 1 is over 4 MiB"),
    ],
    ids=["missing", "utf-16", "long"],
)
def test_what_is_no_history_is_refused(project, content, cause):
    project.write({"in.ndjson": content} if content else {})
    assert cause in project.cli("import", "in.ndjson", expect=1).stderr
    assert project.cli("export").stdout == ""
