"""The user's own tools walk the state folder, and must find nothing there."""

import json
import os
import shlex

import pytest

from support import fees
from support.agent import Agent
from support.project import PROOF_REPLAY, REPOSITORY

PRETTIER = str(REPOSITORY / "node_modules/.bin/prettier")
SPOOL = ".proof-replay/spool"
PASSED = {"test/fee.test.js > labels a fee": "passed"}
# No runner, compiler, linter or formatter claims these.
UNCLAIMED = {"", ".db", ".db-wal", ".db-shm", ".lock", ".pid", ".address", ".version", ".log", ".ndjson", ".hook"}


def picked_up(project):
    paths = list((project.root / ".proof-replay").rglob("*"))
    assert paths
    return sorted(path.name for path in paths if path.is_symlink() or path.suffix not in UNCLAIMED)


def leave_as_the_old_version_did(project):
    (project.root / SPOOL / "shell/latest").unlink(missing_ok=True)
    (project.root / SPOOL / "shell/latest").symlink_to("of_a_session_that_ended")
    for path in (project.root / SPOOL).glob("rec_*/*"):
        if path.name in ("ambient", "ending"):
            path.rename(path.with_suffix(".json"))


@pytest.fixture
def uncollected(agent):
    """A project whose daemon has stopped, with a recording of an agent's in the spool."""
    agent.start_call("Bash", command="node --test")
    agent.project.workspace.stop_daemon()
    assert agent.in_shell("node --test").returncode == 0
    leave_as_the_old_version_did(agent.project)
    assert picked_up(agent.project) == ["ambient.json", "ending.json", "latest"]
    return agent.project


def test_the_users_tools_pass_during_and_after_an_agents_session(installed):
    installed.run(PRETTIER, "--write", *fees.FILES)
    agent = Agent(installed).begin()
    installed.cli("init")
    command = f"node --test && {shlex.quote(PRETTIER)} --check ."
    call = agent.start_call("Bash", command=command)
    done = agent.in_shell(command)
    assert done.returncode == 0, done.stdout
    assert picked_up(installed) == ["config.json"]

    # Prettier fails if a file that it has listed is gone, so the recording stays until the command has ended.
    assert installed.last_results() == PASSED
    assert len(list((installed.root / SPOOL).glob("rec_*/ending"))) == 1
    agent.hook("PostToolUse", tool_response={"stdout": done.stdout, "stderr": ""}, **call)
    assert not list((installed.root / SPOOL).glob("rec_*"))

    agent.allowed("Done.")
    agent.hook("SessionEnd", reason="other")
    assert picked_up(installed) == ["config.json"]
    installed.run("node", "--test")


@pytest.mark.wide
def test_a_shell_that_names_no_session_is_recorded_for_the_latest(agent):
    other = Agent(agent.project).begin()
    other.run("true")
    agent.run("env -u CLAUDE_CODE_SESSION_ID node --test")
    cycle = agent.session()["cycles"][0]["runId"]
    assert [event.status for event in agent.project.workspace.events(cycle) if event.type == "test.completed"] == [
        "passed"
    ]


@pytest.mark.wide
def test_a_recording_that_waits_for_the_daemon_disturbs_nothing(started):
    # With a folder in place of its lock, the daemon cannot start again.
    lock = ".proof-replay/daemon.lock"
    script = f"node --test && {shlex.quote(PROOF_REPLAY)} daemon stop && rm {lock} && mkdir {lock}"
    assert "not stored yet" in started.test("sh", "-c", script).stderr
    assert picked_up(started) == []
    os.rmdir(started.root / lock)
    assert started.last_results() == PASSED


@pytest.mark.parametrize(
    "style",
    [{"useTabs": True, "printWidth": 200}, pytest.param({"tabWidth": 4, "endOfLine": "crlf"}, marks=pytest.mark.wide)],
)
def test_the_config_is_written_in_the_projects_style(buggy, style):
    buggy.write({".prettierrc": json.dumps(style)}).run(PRETTIER, "--write", ".")
    buggy.cli("init")
    buggy.run(PRETTIER, "--check", ".")


def test_a_daemon_heals_what_the_old_version_left_and_collects_its_recording(uncollected):
    uncollected.cli("daemon", "start")
    assert picked_up(uncollected) == []
    assert uncollected.last_results() == PASSED
    assert [run["finished"] for run in uncollected.last_test_runs()] == [True]


def test_uninstall_heals_it_without_a_daemon(uncollected):
    uncollected.cli("claude", "uninstall")
    assert picked_up(uncollected) == []
    assert uncollected.workspace.daemon_status() is None
    assert uncollected.last_results() == PASSED


@pytest.mark.wide
def test_old_names_that_appear_under_a_running_daemon_are_reported_and_collected(agent):
    agent.start_call("Bash", command="node --test")
    agent.in_shell("node --test")
    leave_as_the_old_version_did(agent.project)
    said = agent.project.cli("doctor", expect=1).stdout
    assert f"✗ state folder: {SPOOL}/shell/latest is from version 0.5.0" in said
    assert "ending.json is from version 0.5.0" in said
    assert agent.project.last_results() == PASSED
    agent.project.sh(said.partition("Next: ")[2].partition("\n")[0])
    agent.project.cli("doctor")
