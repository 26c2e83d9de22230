"""The known differences of macOS, as far as Linux can show them."""

import json
import os
import signal
import subprocess
import sys
import types
import unicodedata

import pytest
from watchdog.events import EventsLostEvent, FileSystemEventHandler

from proof_replay import platforms as client_platforms
from proof_replay.recorder_environment import RECORDER
from proof_replay_hook import platforms
from proof_replay_server.ledger.database import LedgerDatabase
from proof_replay_server.model.errors import StorageFailed
from proof_replay_server.workspace import git
from proof_replay_server.workspace import platforms as server_platforms
from proof_replay_server.workspace.ignore import IgnoreMatcher, IgnoreRules
from proof_replay_server.workspace.scanner import Scanner
from support import mac_like
from support.agent import Agent
from support.project import PROOF_REPLAY

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "src/gebühr.js") for form in ("NFC", "NFD"))
# gRPC's fork handlers end its threads, and start new ones.
LOST_THREADS = """
import os, subprocess, sys
from proof_replay.platforms import start_grpc_without_fork_handlers
if sys.argv[1:]:
    start_grpc_without_fork_handlers()
import grpc
channel = grpc.insecure_channel("unix:/dev/null")
before = set(os.listdir("/proc/self/task"))
subprocess.run(["sh", "-c", 'test -z "$GRPC_ENABLE_FORK_SUPPORT"'], check=True)
print(len(before - set(os.listdir("/proc/self/task"))))
"""


@pytest.mark.unit
def test_a_path_gets_the_spelling_that_the_disk_lists(tmp_path, monkeypatch):
    root = tmp_path.resolve()
    (root / "src").mkdir()
    (root / DECOMPOSED).touch()
    monkeypatch.setattr(platforms, "IS_MAC", True)
    assert platforms.real_path(root / COMPOSED) == f"{root}/{DECOMPOSED}"
    # On a volume where case matters, and then on one where it does not.
    monkeypatch.setattr(os.path, "lexists", lambda _: False)
    assert platforms.real_path(root / "SRC/new.js") == f"{root}/SRC/new.js"
    monkeypatch.setattr(os.path, "lexists", lambda _: True)
    assert platforms.real_path(root / COMPOSED.upper()) == f"{root}/{DECOMPOSED}"
    assert platforms.real_path(root / "SRC/new/New.js") == f"{root}/src/new/New.js"


@pytest.mark.unit
def test_a_name_that_differs_only_in_case_is_no_second_file(tmp_path, monkeypatch):
    root = tmp_path.resolve()
    (root / "src").mkdir()
    (root / "src/fee.js").touch()
    scanner, lstat = Scanner(root, lambda _: None), os.lstat
    monkeypatch.setattr(platforms, "IS_MAC", True)
    monkeypatch.setattr(
        os, "lstat", lambda path: lstat(f"{root}/src/fee.js" if path.lower().endswith("/fee.js") else path)
    )
    told = ["src/Fee.js", "SRC/fee.js", "src/fee.js"]
    assert list(scanner.scan_each(IgnoreMatcher(IgnoreRules(())), told)) == ["src/fee.js"]


@pytest.mark.unit
def test_the_ledger_asks_for_a_full_sync(tmp_path):
    database = LedgerDatabase(tmp_path / "ledger.db")
    with database.transaction() as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)
    database.close()


@pytest.mark.unit
def test_a_group_of_zombies_is_no_error(monkeypatch):
    asked = []

    def refuse(*arguments):
        asked.append(arguments)
        raise PermissionError

    monkeypatch.setattr(os, "killpg", refuse)
    client_platforms.kill_group(7)
    assert asked == [(7, signal.SIGKILL)]


@pytest.mark.unit
@pytest.mark.linux("stands in for watchdog's extension")
def test_events_that_fsevents_dropped_are_told_of(tmp_path, monkeypatch):
    class Dropped:
        path, inode, must_scan_subdirs = str(tmp_path), 0, True

        def __getattr__(self, _):
            return False

    monkeypatch.setitem(sys.modules, "_watchdog_fsevents", types.SimpleNamespace(Stream=lambda *_, **__: None))
    observer = server_platforms._fsevents_observer()
    observer.schedule(FileSystemEventHandler(), str(tmp_path), recursive=True, event_filter=[EventsLostEvent])
    (emitter,) = observer.emitters
    emitter.queue_events(0, [Dropped()])
    assert isinstance(observer.event_queue.get_nowait()[0], EventsLostEvent)


def test_a_git_that_crashes_gives_no_empty_answer(project, monkeypatch):
    project.write({"git": "#!/bin/sh\nkill -KILL $$\n"})
    (project.root / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(project.root))
    with pytest.raises(StorageFailed, match="git was ended by signal 9"):
        git.uncommitted(project.root)
    (project.root / "git").unlink()
    assert git.uncommitted(project.root) == {""}


@pytest.mark.linux("counts threads in /proc")
@pytest.mark.skipif(sys.version_info >= (3, 14), reason="vfork can no longer be switched off")
def test_a_fork_leaves_grpc_alone_and_no_command_inherits_the_switch(project):
    def lost_threads(*words):
        return int(project.run(sys.executable, "-c", LOST_THREADS, *words, env={"PYTHONPATH": mac_like.FOLDER}).stdout)

    assert lost_threads() > 0
    assert lost_threads("without handlers") == 0


@pytest.mark.linux("gives git and the disk different names")
def test_a_file_that_git_spells_otherwise_is_compared_with_its_old_self(buggy):
    buggy.write({COMPOSED: "exports.a = () => {\n  one();\n  two();\n};\n"}).commit_all()
    (buggy.root / COMPOSED).rename(buggy.root / DECOMPOSED)
    buggy.edit(DECOMPOSED, "two", "three")
    verdict = buggy.workspace.evaluate(buggy.workspace.start_run_from_base("Verify", "HEAD").run_id)
    assert verdict.changed_files == [DECOMPOSED]
    assert [statement.line for statement in verdict.changed_statements] == [3]


@pytest.mark.linux("uses a mount namespace")
def test_a_second_spelling_of_the_root_reaches_the_same_daemon(installed):
    """A bind mount is, like a name in another case, a path that no link explains."""
    other = installed.root.with_name("PROJECT")
    other.mkdir()
    script = f'mount --bind "{installed.root}" "{other}" && cd "{other}" && exec "$@"'
    there = ["unshare", "--user", "--map-current-user", "--keep-caps", "--mount", "sh", "-c", script, "sh"]
    if subprocess.run([*there, "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    pid = installed.workspace.start_daemon().pid
    assert json.loads(installed.run(*there, PROOF_REPLAY, "daemon", "status", "--json").stdout)["pid"] == pid
    probe = json.dumps({"hook_event_name": "ProofReplayProbe"})
    assert "served" in installed.run(*there, "sh", "-c", Agent(installed).command, stdin=probe).stdout


def test_the_recorder_learns_of_a_process_from_ps_where_there_is_no_proc(project):
    project.write(
        {
            "ask.js": f"""
                Object.defineProperty(process, "platform", {{ value: "darwin" }});
                const {{ commandLine, startTimeOf }} = require({json.dumps(str(RECORDER / "node/platform.cjs"))});
                console.log(JSON.stringify([commandLine(), startTimeOf(process.pid), startTimeOf(process.pid)]));
            """
        }
    )
    words, start, again = json.loads(project.run("node", "ask.js", "test", "--watch").stdout)
    assert words == ["ask.js", "test", "--watch"]
    assert start == again
    assert start.isalnum()


def test_python_reads_the_clock_that_stamps_nodes_records(project):
    before = platforms.node_clock_ns()
    assert before < int(project.run("node", "-p", "String(process.hrtime.bigint())").stdout) < platforms.node_clock_ns()
