import json
import os
import random
import signal
import subprocess
import time

import pytest

from proof_replay_hook import wire
from proof_replay_stubs import hooks_pb2
from support import fees
from support.agent import fire
from support.fees import SOURCE
from support.project import PROOF_REPLAY


def log_of(project):
    return project.cli("daemon", "logs").stdout


def test_the_hand_written_messages_are_protobufs():
    chance = random.Random(4)
    for size in (0, 1, 127, 128, 16_383, 16_384, *(chance.randrange(3_000_000) for _ in range(5))):
        payload, text = chance.randbytes(size), "é" * size
        request = hooks_pb2.HandleRequest.FromString(wire.encode_fields(b"claude", payload, b"7", False, True))
        assert request == hooks_pb2.HandleRequest(agent="claude", payload=payload, id="7", is_redirected=True)
        reply = hooks_pb2.HandleResponse(output=text, redirect_root="/a").SerializeToString()
        assert wire.decode_strings(reply) == ({1: text.encode()} if size else {}) | {2: b"/a"}


def test_payloads_of_any_size_pass_the_real_servers_flow_control(project):
    socket = project.workspace.start_daemon().socket.encode()
    for size in (0, 16_300, 65_500, 70_000, 6_000_000):
        probe = json.dumps({"padding": "x" * size, "hook_event_name": "ProofReplayProbe"}).encode()
        reply = wire.call(
            socket, b"/proof_replay.v1.Hooks/Handle", wire.encode_fields(b"claude", probe), time.monotonic() + 60
        )
        assert str(project.root) in hooks_pb2.HandleResponse.FromString(reply).output
    with pytest.raises(ConnectionAbortedError):
        wire.call(socket, b"/proof_replay.v1.Hooks/Missing", b"", time.monotonic() + 60)


def test_bad_payloads_get_a_log_line_and_lose_nothing_else(agent):
    call = agent.start_call("Bash", command="./generate")
    fees.fix(agent.project)
    huge = {"hook_event_name": "PostToolUse", "session_id": agent.id, **call, "tool_response": "x" * 50_000_000}
    bad = [b"", b"{", b"\xff\x00", b"[]", b"[" * 100_000, {"hook_event_name": "Novel", "session_id": "s"}, huge]
    bad.append({"hook_event_name": "PreToolUse"})
    for payload in bad:
        assert fire(agent.project, agent.command, payload) == {}
    assert log_of(agent.project).count("a hook's payload was not recorded") == len(bad)

    assert agent.hook("PreToolUse", tool_name=7, tool_input=[], tool_use_id={}, cwd=None) == {}
    assert agent.hook("PostToolUse", tool_name="Read", tool_input={"file_path": "a\0\ud83d", "offset": "x"}) == {}
    assert "Traceback" not in log_of(agent.project)
    assert SOURCE in agent.blocked()


def test_a_hook_starts_the_daemon_also_after_a_kill(agent):
    call = agent.start_call("Bash", command="./generate")
    os.kill(agent.project.workspace.start_daemon().pid, signal.SIGKILL)
    fees.fix(agent.project)
    agent.hook("PostToolUse", **call)
    assert SOURCE in agent.blocked()


def test_with_no_daemon_to_be_had_calls_are_spooled_and_the_user_is_told(agent):
    project = agent.project
    project.workspace.stop_daemon()
    ledger = project.root / ".proof-replay/ledger.db"
    ledger.rename(ledger.with_name("aside"))
    ledger.write_text("no database" * 100)
    agent.edit(SOURCE, "days * 1", "days * 2")
    assert "the gate could not be evaluated" in agent.stop()["systemMessage"]
    assert "✗ daemon: .proof-replay/ledger.db is damaged" in project.cli("doctor", expect=1).stdout

    ledger.with_name("aside").replace(ledger)
    types = [event.type for event in project.events()]
    assert types[-5:] == ["record.gap", "tool.prepared", "file.changed", "tool.completed", "cycle.closed"]
    agent.prompt("Are you done?")
    assert SOURCE in agent.blocked()


def test_a_stalled_daemon_does_not_stall_the_hook_and_the_call_is_recorded_once(agent):
    pid = agent.project.workspace.start_daemon().pid
    os.kill(pid, signal.SIGSTOP)
    try:
        assert agent.hook("SessionEnd") == {}
    finally:
        os.kill(pid, signal.SIGCONT)
    agent.project.cli("doctor")
    assert agent.session()["status"] == "completed"
    assert not list((agent.project.root / ".proof-replay/spool/hooks").iterdir())
    assert [event.type for event in agent.project.events()].count("cycle.closed") == 1


def test_the_hook_mends_its_launcher_after_an_upgrade_has_moved_the_package(agent):
    launcher = agent.project.root.parent / "home/.local/share/proof-replay/hook"
    original = launcher.read_text()
    launcher.write_text(original.replace("proof_replay_hook", "older"))
    agent.edit(SOURCE, "days * 1", "days * 2")
    assert launcher.read_text() == original
    assert SOURCE in agent.blocked()


@pytest.mark.linux("uses a mount namespace")
def test_where_the_socket_is_out_of_reach_the_command_line_works_through_files(started):
    folder = os.path.dirname(started.workspace.start_daemon().socket)
    hidden = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'mount -t tmpfs none {folder} && exec "$@"', "sh"]
    if subprocess.run([*hidden, "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    started.append(fees.TESTS, fees.REGRESSION_TEST)
    started.run(*hidden, PROOF_REPLAY, "test", "--", "npm", "test", expect=1)
    fees.fix(started)
    started.run(*hidden, PROOF_REPLAY, "test", "--", "npm", "test")
    assert started.run(*hidden, PROOF_REPLAY, "finish").stdout.startswith("PROVEN")
    assert "[not-found]" in started.run(*hidden, PROOF_REPLAY, "status", "--run", "run_0", expect=1).stderr
    assert not list((started.root / ".proof-replay/spool/calls").iterdir())
