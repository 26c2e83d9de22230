"""A daemon that is stopped by a signal, and one that is only busy."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import grpc
import pytest

from proof_replay import file_channel
from proof_replay.connection import call
from proof_replay.errors import DaemonFrozen
from proof_replay.file_channel import FileChannel
from proof_replay_stubs.daemon_pb2 import GetStatusRequest
from proof_replay_stubs.daemon_pb2_grpc import DaemonStub
from support import fees
from support.waiting import eventually, is_running

# It holds Python's lock as a long C call would, once, when it is told to.
BUSY_DAEMON = """
import ctypes, sys
from proof_replay_server.daemon import main
from proof_replay_server.rpc import daemon_service

def slow_read(path, read=daemon_service.read_config):
    ctypes.PyDLL(None).sleep(14)
    return read(path)

daemon_service.read_config = slow_read
sys.exit(main.main())
"""


@contextmanager
def frozen(project):
    pid = project.workspace.start_daemon().pid
    os.kill(pid, signal.SIGSTOP)
    try:
        yield pid
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def test_commands_run_or_say_why_and_their_recordings_count_after_a_stop(started):
    started.append(fees.TESTS, fees.REGRESSION_TEST)
    with frozen(started) as pid, ThreadPoolExecutor() as pool:
        status = pool.submit(started.cli, "status", expect=1)
        red = started.red()
        assert "fail 1" in red.stdout
        assert "the recording is not stored yet" in red.stderr
        assert "run `proof-replay daemon stop`" in status.result().stderr
        fees.fix(started)
        assert started.cli("daemon", "stop").stdout == "stopped\n"
        eventually(lambda: not is_running(pid))
    started.test()
    started.assert_proven()
    assert not list(started.root.glob(".proof-replay/spool/rec_*"))


def test_hooks_back_off_the_gate_is_not_cheerful_and_nothing_is_lost(agent):
    mark = agent.project.root / ".proof-replay/daemon.timed-out"
    with frozen(agent.project):
        agent.hook("SessionEnd")
        assert mark.exists()
        agent.prompt("Fix the fee")
        agent.edit(fees.SOURCE, "days * 1", "days * 2")
        assert "unverified" in agent.stop()["systemMessage"]
    agent.prompt("Are you done?")
    assert fees.SOURCE in agent.blocked()
    assert not mark.exists()


@pytest.mark.wide
def test_a_failure_counts_although_the_hook_before_the_prompts_first_command_was_not_answered(agent):
    with frozen(agent.project):
        agent.append(fees.TESTS, fees.REGRESSION_TEST)
        agent.run("npm test", expect=1)
    agent.use("Edit", lambda: fees.fix(agent.project), file_path=str(agent.project.root / fees.SOURCE))
    agent.run("npm test")
    assert agent.allowed().startswith("proven")


@pytest.mark.wide
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_late_green_run_proves_only_the_files_that_it_saw(reproduced, is_removed):
    fees.fix(reproduced)
    reproduced.write({"test/more.test.js": fees.IMPORTS + fees.LABEL_TEST})
    with frozen(reproduced):
        reproduced.test()
        if is_removed:
            (reproduced.root / "test/more.test.js").unlink()
    assert reproduced.status()["proven"] is not is_removed


@pytest.mark.wide
def test_a_daemon_that_freezes_during_a_call_is_noticed(project):
    pid = project.workspace.start_daemon().pid

    def freeze_and_ask(channel):
        grpc.channel_ready_future(channel).result(30)
        os.kill(pid, signal.SIGSTOP)
        return DaemonStub(channel).GetStatus(GetStatusRequest(), timeout=60)

    with pytest.raises(DaemonFrozen):
        call(project.root, freeze_and_ask)


@pytest.mark.wide
def test_a_client_in_a_sandbox_notices_too(project, monkeypatch):
    monkeypatch.setattr(file_channel, "_PICK_UP_SECONDS", 1)
    with frozen(project), pytest.raises(DaemonFrozen):
        DaemonStub(FileChannel(project.root)).GetStatus(GetStatusRequest())


@pytest.mark.wide
def test_a_busy_daemon_is_not_taken_for_a_frozen_one(project):
    with subprocess.Popen([sys.executable, "-c", BUSY_DAEMON, project.root]) as daemon, ThreadPoolExecutor() as pool:
        try:
            eventually(project.workspace.daemon_status)
            config = pool.submit(project.workspace.config)
            time.sleep(1)
            assert project.workspace.daemon_status().pid == daemon.pid
            assert "proofPolicy" in config.result()
        finally:
            project.workspace.stop_daemon()


@pytest.mark.wide
def test_stop_kills_the_holder_of_the_lock_and_not_the_pid_that_a_file_names(project):
    state = project.root / ".proof-replay"
    deaf = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); signal.signal = lambda *_: None\n"
    with (
        subprocess.Popen([sys.executable, "-c", deaf + BUSY_DAEMON, project.root]) as daemon,
        subprocess.Popen(["sleep", "600"]) as bystander,
    ):
        try:
            eventually(project.workspace.daemon_status)
            (state / "daemon.pid").write_text(f"{bystander.pid}\n")
            daemon.send_signal(signal.SIGSTOP)
            assert project.cli("daemon", "stop").stdout == "stopped\n"
            assert daemon.wait(30) == -signal.SIGKILL
            assert project.cli("daemon", "stop").stdout == "not running\n"
            assert bystander.poll() is None
        finally:
            daemon.kill()
            bystander.kill()
