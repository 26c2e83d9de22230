"""The daemon ends when it should, and makes way for a newer one."""

import shutil
import socket
from pathlib import Path

import pytest

import proof_replay_stubs
from proof_replay.connection import opened
from proof_replay.errors import ProofReplayError
from proof_replay_stubs.ledger_pb2 import AppendEventRequest
from proof_replay_stubs.ledger_pb2_grpc import LedgerStub
from proof_replay_stubs.version import VERSION
from support.waiting import eventually, is_running

WAIT_FOR_GO = "touch waiting.log; until [ -e go.log ]; do sleep 0.05; done"


def start_with_version(project, version):
    site = project.root.parent / "site"
    stubs = shutil.copytree(Path(proof_replay_stubs.__file__).parent, site / "proof_replay_stubs")
    (stubs / "version.py").write_text(f"VERSION = {version!r}")
    project.env["PYTHONPATH"] = str(site)
    project.start()
    return stubs / "version.py"


def waiting_test_run(project):
    client = project.spawn("test", "--", "sh", "-c", WAIT_FOR_GO)
    eventually((project.root / "waiting.log").exists)
    return client


@pytest.mark.parametrize("what", ["state", "ledger", "root", "moved root"])
def test_with_its_files_gone_it_acknowledges_nothing_and_ends(started, what):
    old, state = started.workspace.daemon_status(), started.root / ".proof-replay"
    if what == "state":
        started.commit_all()
        started.git("clean", "-xfd")
    elif what == "ledger":
        (state / "ledger.db").rename(state / "aside.db")
    elif what == "root":
        shutil.rmtree(started.root)
    else:
        started.root.rename(started.root.with_name("elsewhere"))
    with pytest.raises(ProofReplayError, match=r"moved or removed|did not answer"), opened(old.socket) as channel:
        LedgerStub(channel).AppendEvent(AppendEventRequest(type="note"))
    eventually(lambda: not is_running(old.pid))
    assert started.root.exists() == ("root" not in what)
    started.root.mkdir(exist_ok=True)
    started.start()
    assert [event.seq for event in started.events()] == [1]


def test_a_successor_keeps_its_files_when_the_old_daemon_ends(started):
    old = started.workspace.daemon_status()
    shutil.rmtree(started.root / ".proof-replay")
    run_id = started.start()
    eventually(lambda: not is_running(old.pid))
    started.cli("diagnose", "--summary", "later")
    started.sh(f"kill -9 {started.workspace.daemon_status().pid}")
    assert len(list(started.workspace.events(run_id))) == 2


def test_a_lost_or_stale_socket_needs_no_cleaning(started):
    old = started.workspace.daemon_status()
    Path(old.socket).unlink()
    assert started.workspace.start_daemon().pid != old.pid
    started.workspace.stop_daemon()
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(old.socket)
    started.write({".proof-replay/daemon.address": f"{old.socket}\n{started.root}"})
    assert not started.status()["passed"]
    assert not Path(old.socket).exists()


def test_a_newer_client_replaces_it_but_not_during_a_test_run(buggy):
    start_with_version(buggy, "0.0.9")
    client = waiting_test_run(buggy)
    assert buggy.workspace.start_daemon().version == "0.0.9"
    buggy.write({"go.log": ""})
    client.communicate(timeout=30)
    newer = buggy.workspace.start_daemon()
    assert newer.version == VERSION
    assert f"pid {newer.pid}," in buggy.cli("daemon", "start").stdout
    assert buggy.events()[-1].type == "test.completed"


def test_it_ends_once_its_package_has_been_upgraded(buggy):
    version_file = start_with_version(buggy, VERSION)
    pid = buggy.workspace.daemon_status().pid
    version_file.write_text('VERSION = "99.0.0"')
    eventually(lambda: not is_running(pid))
    assert "upgraded" in buggy.cli("daemon", "logs").stdout


def test_it_ends_when_idle_but_not_during_a_test_run(buggy):
    assert "whole number" in buggy.cli("scan", env={"PROOF_REPLAY_IDLE_SECONDS": "soon"}, expect=1).stderr
    buggy.env["PROOF_REPLAY_IDLE_SECONDS"] = "1"
    buggy.start()
    buggy.test("sh", "-c", "cat .proof-replay/daemon.address > a.log; sleep 4; cmp a.log .proof-replay/daemon.address")
    eventually(lambda: "idle" in buggy.read(".proof-replay/daemon.log"))
    eventually(lambda: not (buggy.root / ".proof-replay/daemon.address").exists())


def test_its_log_rotates(buggy):
    buggy.write({".proof-replay/daemon.log": "old\n" * 300_000}).cli("daemon", "start")
    assert "old\n" not in buggy.cli("daemon", "logs").stdout
    assert buggy.read(".proof-replay/daemon.log.1").startswith("old\n")
