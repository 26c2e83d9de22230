"""Secrets come in by every way, and are looked for in the ledger and in all that is shown."""

import json
import sqlite3
import zlib
from contextlib import closing

from support import fees
from support.agent import Agent

TOKEN = "ghp_" + "a1" * 18
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
CODE = (
    'const grant = { token: "access_token" };\nconst isKey = (s) => s.startsWith("-----BEGIN PRIVATE KEY-----") && 7;\n'
)


def test_no_secret_is_stored_in_an_event_or_shown(buggy):
    buggy.cli("start", "--prompt", f"Fix the fee with {TOKEN}")
    buggy.write({".dev.vars": "ANY=opensesame\n", "prod.env": "ANY=opensesame\n", "src/grant.js": CODE})
    buggy.write({"cert.pem": f"-----BEGIN PRIVATE KEY-----\n{KEY_LINE}\n-----END PRIVATE KEY-----\n"})
    buggy.append(fees.TESTS, f"test('takes {TOKEN}', () => {{ throw new Error('refused ' + process.env.GIVEN); }});\n")
    buggy.red(env={"GIVEN": "sk-ant-" + "b2" * 12})
    buggy.workspace.append_event("note", data={"said": [f"use {TOKEN}"], "password": "opensesame"})

    reports = [
        buggy.cli("report", "--include-prompts", "--format", form).stdout for form in ("markdown", "html", "json")
    ]
    results = buggy.workspace.test_results(buggy.last_test_runs()[0]["id"])
    seen = "".join([*reports, buggy.cli("export").stdout, json.dumps(buggy.status()), repr(list(results))])
    with closing(sqlite3.connect(buggy.root / ".proof-replay/ledger.db")) as ledger:
        events = "".join(row[0] for row in ledger.execute("SELECT data FROM events"))
    assert [secret for secret in (TOKEN, KEY_LINE, "opensesame", "b2b2") if secret in seen + events] == []
    assert "Fix the fee with [masked]" in reports[0]
    assert "refused [masked]" in seen
    assert "[masked:" not in seen
    diff = next(file for file in json.loads(reports[2])["files"] if file["path"] == "src/grant.js")
    assert [line["text"] for line in diff["lines"][1:]] == CODE.splitlines()


def test_a_payload_waits_masked_in_the_spool(installed):
    installed.workspace.stop_daemon()
    # Hooks start no daemon for a while after one has failed to start.
    (installed.root / ".proof-replay/daemon.failed").touch()
    agent = Agent(installed).begin(f"Fix the fee with {TOKEN}")
    agent.write("prod.env", "ANY=opensesame\n")
    spooled = "".join(path.read_text() for path in installed.root.glob(".proof-replay/spool/hooks/*"))
    assert "Fix the fee with [masked:" in spooled
    assert TOKEN not in spooled
    assert "opensesame" not in spooled
    installed.cli("daemon", "start")
    agent.run("cat prod.env")
    with closing(sqlite3.connect(installed.root / ".proof-replay/ledger.db")) as ledger:
        blobs = [zlib.decompress(row[0]) for row in ledger.execute("SELECT content FROM blobs")]
    assert any(blob.startswith(b"ANY=[masked:") for blob in blobs)
    agent.hook("SessionEnd")
    assert "Fix the fee with [masked]" in installed.cli("export").stdout
