import sys
from itertools import islice

import pytest

import proof_replay
from support import fees
from support.manual import examples


def test_the_manuals_example(buggy, tmp_path):
    buggy.append(fees.TESTS, fees.REGRESSION_TEST)
    (tmp_path / "example.py").write_text(examples("api.md", "python")[0])
    output = buggy.run(sys.executable, tmp_path / "example.py").stdout
    assert output.splitlines()[-3:] == ["True", "src/fee.js:5 executed", "task.started"]


def test_importing_it_starts_nothing(buggy):
    code = "import sys, threading, proof_replay; print('grpc' in sys.modules); proof_replay.connect()"
    assert buggy.run(sys.executable, "-c", f"{code}; print(threading.active_count())").stdout == "False\n1\n"
    assert not (buggy.root / ".proof-replay").exists()


def test_every_failure_is_our_own_error(started):
    workspace = proof_replay.connect(started.root)
    failures = [
        (lambda: workspace.evaluate("run_none"), "not-found"),
        (lambda: workspace.start_run("\udc80"), "bad-input"),
        (lambda: workspace.graph.search("a", limit=2**40), "bad-input"),
        (lambda: workspace.append_event("note", {"text": "x" * 20_000_000}), "bad-input"),
        (lambda: workspace.run_tests(["no-such-program"]), "command-not-run"),
        (lambda: list(workspace.events("run_none")), "not-found"),
    ]
    for action, slug in failures:
        with pytest.raises(proof_replay.ProofReplayError) as caught:
            action()
        assert caught.value.slug == slug


def test_a_watch_resumes_across_a_restart_with_nothing_missed_or_doubled(started):
    workspace = started.workspace
    with workspace.watch(after_seq=0) as watch:
        seen = (event for update in watch for event in update.events)
        first = next(seen)
        workspace.append_event("before")
        workspace.stop_daemon()
        workspace.append_event("after")
        assert [first, *islice(seen, 2)] == started.events()
    assert list(seen) == []
