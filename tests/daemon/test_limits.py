import hashlib
import json
import os
from contextlib import ExitStack

import pytest

from proof_replay.errors import ProofReplayError
from support.agent import Agent
from support.ledgers import ledger_of

SECRET = "function outsideSecret() {}\n"


def test_no_request_reads_outside_the_root(buggy):
    outside = buggy.root.parent / "outside"
    buggy.write({outside / "secret.js": SECRET}).cli("claude", "install")
    (buggy.root / "link").symlink_to(outside)
    (buggy.root / "alias.js").symlink_to(outside / "secret.js")
    agent, paths = Agent(buggy).begin(), ("link/secret.js", "alias.js", "../outside/secret.js")
    for path in paths:
        agent.read(path)
        agent.use("Edit", file_path=str(buggy.root / path))
        assert "outsideSecret" not in buggy.cli("graph", "node", path, "--json", expect=None).stdout
    counted = [{"functionName": "outsideSecret", "ranges": [{"startOffset": 0, "endOffset": 27, "count": 1}]}]
    scripts = [{"url": f"file://{buggy.root}/{path}", "functions": counted} for path in paths]
    buggy.write({outside / "coverage/coverage-1.json": {"result": scripts}})
    assert json.loads(buggy.cli("coverage", "add", outside / "coverage", "--json").stdout)["functions"] == 0
    assert "outsideSecret" not in buggy.cli("export").stdout + buggy.cli("graph", "export").stdout
    with ledger_of(buggy) as ledger:
        assert (hashlib.sha256(SECRET.encode()).hexdigest(),) not in ledger.execute("SELECT hash FROM blobs").fetchall()


def test_streams_past_the_limit_are_refused_and_calls_still_go_through(started):
    with ExitStack() as stack:
        streams = [iter(stack.enter_context(started.workspace.watch())) for _ in range(33)]
        for stream in streams[:32]:
            next(stream)
        with pytest.raises(ProofReplayError, match="32 streams"):
            next(streams[32])
        assert not started.status()["passed"]


@pytest.mark.soak
def test_too_many_files_are_refused_before_any_is_stored(buggy):
    for folder in range(251):
        (buggy.root / f"data/{folder}").mkdir(parents=True)
        for number in range(1000):
            os.mknod(buggy.root / f"data/{folder}/{number}")
    assert "over 250,000 files" in buggy.cli("start", "--prompt", "x", expect=1).stderr
    assert "over 250,000 files" in buggy.cli("doctor", expect=1).stdout
    with ledger_of(buggy) as ledger:
        assert ledger.execute("SELECT count(*) FROM blobs").fetchone()[0] <= 1
    buggy.write({".gitignore": "data/\n"})
    assert json.loads(buggy.cli("scan").stdout)["files"] == 2
    assert buggy.workspace.daemon_status().problems == []
