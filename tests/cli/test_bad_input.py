"""One line with the cause, no traceback, nothing lost, and no test left running."""

import os
import signal

import pytest

from support import fees
from support.waiting import eventually

HANGING_TEST = "test('hangs', () => { require('fs').writeFileSync('hanging.log', ''); setInterval(() => {}, 99); return new Promise(() => {}); });"  # noqa: E501


def assert_refused(done, cause):
    assert done.returncode == 1
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr


def assert_no_test_is_running(project):
    kinds = [event.type for event in project.events()]
    assert kinds.count("test.started") == kinds.count("test.completed") > 0
    assert list((project.root / ".proof-replay" / "spool").glob("rec_*")) == []


def test_an_unknown_run(started):
    for name, *rest in (("status",), ("finish",), ("replay",), ("change", "a.js"), ("test", "--", "touch", "ran")):
        assert_refused(started.cli(name, "--run", "run_nope", *rest, expect=None), "no run 'run_nope'")
    assert not (started.root / "ran").exists()
    assert list((started.root / ".proof-replay" / "spool").glob("rec_*")) == []


def test_bad_arguments(started):
    for arguments, cause in [
        (("finish", "--nope"), "--nope"),
        (("start",), "--prompt"),
        (("start", "--prompt", " "), "the prompt is empty"),
        (("start", "--prompt", os.fsdecode(b"caf\xe9")), "not valid text"),
        (("status", "--root", "nowhere"), "nowhere is not a folder"),
        (("test",), "COMMAND"),
        (("finish", "--accept-unmeasured", ""), "needs a reason"),
        (("change", "../outside.js"), "outside the workspace"),
        (("event", "--type", "x", "--status", "great"), "'great' is not a status"),
        (("event", "--type", "x", "--data", "{"), "not valid JSON"),
        (("event", "--type", "x", "--data", '{"a": NaN}'), "not valid JSON"),
        (("event", "--type", "x", "--data", "[]"), "must be a JSON object"),
        (("event", "--type", "x", "--data", '{"a":' * 100 + "1" + "}" * 100), "64 levels"),
        (("event", "--type", "x", "--data", "[" * 50_000), "64 levels"),
    ]:
        assert_refused(started.cli(*arguments, expect=None), cause)
    assert [event.type for event in started.events()] == ["task.started"]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('{\n "proofPolicy": {\n  "requireChange": "yes"\n }\n}', ":3: proofPolicy.requireChange: Expected `bool`"),
        ('{\n "proofPolicy": {\n\n  "minChangedCoverage": 80}}', ":4: proofPolicy.minChangedCoverage: Expected"),
        ('{\n "exclude": ["a",]\n}', ":2: not valid JSON near exclude"),
        ("[]", ":1: the top level"),
        ("{}".encode("utf-16"), " is not UTF-8"),
    ],
)
def test_a_broken_config(buggy, config, cause):
    buggy.write({".proof-replay/config.json": config})
    before = (buggy.root / ".proof-replay/config.json").read_bytes()
    for arguments in (("init",), ("scan",), ("start", "--prompt", "x")):
        assert_refused(buggy.cli(*arguments, expect=None), f".proof-replay/config.json{cause}")
    assert (buggy.root / ".proof-replay/config.json").read_bytes() == before


def test_a_config_with_a_bom_and_crlf_is_read_and_a_misspelt_key_is_named(buggy):
    text = '\ufeff{\r\n"proofPolicy": {"requireChange": false,\r\n"requireTestIntact": false}}'
    buggy.write({".proof-replay/config.json": text.encode()})
    assert "config.json:3: unknown key proofPolicy.requireTestIntact" in buggy.cli("start", "--prompt", "x").stderr
    assert buggy.status()["loweredPolicy"] == ["requireChange is false"]


def test_a_missing_executable(started):
    assert_refused(started.test("no-such-runner", expect=None), "cannot run no-such-runner")
    started.test("sh", "-c", "no-such-runner", expect=127)
    assert_no_test_is_running(started)
    assert started.status().failed["reproduction"] == "no test has failed"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_a_signal_in_mid_test(fixed, number):
    fixed.write({"test/hang.test.js": fees.IMPORTS + HANGING_TEST})
    client = fixed.spawn("test", "--", "node", "--test", start_new_session=True)
    eventually((fixed.root / "hanging.log").exists)
    os.killpg(client.pid, number)
    _, errors = client.communicate(timeout=30)
    assert client.returncode != 0
    assert "Traceback" not in errors
    assert_no_test_is_running(fixed)
    fixed.assert_blocked("passing-verification", "did not pass")
    (fixed.root / "test/hang.test.js").unlink()
    fixed.assert_proven()


def test_a_signal_to_the_client_alone_reaches_the_command_and_ends_both_alike(started):
    client = started.spawn("test", "--", "sh", "-c", "touch up.log; exec sleep 100")
    eventually((started.root / "up.log").exists)
    client.send_signal(signal.SIGINT)
    client.communicate(timeout=30)
    assert client.returncode == -signal.SIGINT
    assert started.status().failed["reproduction"] == "no test has failed"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ('for f in "$PROOF_REPLAY_RECORDING"/*.ndjson; do truncate -s -9 "$f"; done', "is torn"),
        ('head -c 999 /dev/urandom > "$PROOF_REPLAY_RECORDING/junk.ndjson"', "is torn"),
        ('truncate -s 20G "$PROOF_REPLAY_RECORDING/big.ndjson"', "is over 256 MiB"),
    ],
)
def test_a_damaged_recording_proves_nothing_and_spoils_nothing(reproduced, damage, cause):
    fees.fix(reproduced)
    done = reproduced.test("sh", "-c", f"node --test; {damage}")
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr
    assert_no_test_is_running(reproduced)
    assert reproduced.assert_blocked("passing-verification", cause).lines("executed") == []
    reproduced.test()
    reproduced.assert_proven()


def test_a_source_file_that_does_not_parse(reproduced):
    fees.fix(reproduced)
    reproduced.write({"src/draft.ts": "export const fine = 1;\nfunction (((\n"}).test()
    assert "src/draft.ts:2 does not parse" in reproduced.cli("scan").stderr
    verdict = reproduced.assert_blocked("changed-node-executed")
    assert verdict.lines("not_measured") == [2]
    assert verdict["notes"] == ["src/draft.ts:2 does not parse"]
