"""Stands first on PATH as `deno`, and records the results and the exit code of `deno test` from its JUnit report.

Deno writes that report itself, so this needs none of the permissions that the recorder needs inside it. It runs under
`python -I -S`, with the recording's folder as its first argument.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

_RUN_VARIABLE = "PROOF_REPLAY_DENO_RUN"
# As in the hook client's platforms.py, which cannot be imported from here.
_NODES_CLOCK = time.CLOCK_MONOTONIC_RAW if sys.platform == "darwin" else time.CLOCK_MONOTONIC
_REPORT_OPTION = "--junit-path"
# With these, the report goes to the terminal, there is none, or it names no test file.
_HAS_NO_REPORT = re.compile(r"--(watch|no-run|doc|help|reporter=junit|junit-path=-)(=.*)?|junit|-h?")
_KEPT_OUT = (
    "the recorder needs Deno 2.9 or later, and leave to read, write and see the environment: "
    "run the tests with --allow-read --allow-write --allow-env"
)
_STEP_SEPARATOR = " > "


class Case(NamedTuple):
    file: str
    name: str
    outcome: str
    message: str


def main(recording: Path, arguments: list[str]) -> int:
    folders = (folder for folder in os.get_exec_path() if "/.proof-replay/spool/" not in folder)
    deno = shutil.which("deno", path=os.pathsep.join(folders))
    if not deno:
        sys.stderr.write("deno: command not found\n")
        return 127
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    is_recorded = options[:1] == ["test"] and not any(map(_HAS_NO_REPORT.fullmatch, options))
    # Python ignores these two, and a program that it becomes would too.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    if not is_recorded or _RUN_VARIABLE in os.environ or not recording.is_dir():
        os.execv(deno, [deno, *arguments])

    run = f"deno-shim-{os.getpid()}-{time.monotonic_ns()}"
    users_report = _value_of(_REPORT_OPTION, options)
    report = Path(users_report) if users_report else recording / f"{run}.junit"
    added = [] if users_report else [f"{_REPORT_OPTION}={report}"]
    started = time.time()
    parent = os.environ.get("PROOF_REPLAY_PARENT", "").partition(" ")[0]
    _write(recording, run, [_start(run, parent, started)])
    code = _run([deno, "test", *added, *arguments[1:]], run)
    with suppress(OSError, ValueError, ElementTree.ParseError):
        if report.stat().st_mtime >= started - 1:
            _record_cases(recording, run, list(_cases(report, str(recording).rpartition("/.proof-replay/")[0])))
    if code < 0:
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    _write(recording, run, [{"type": "exit", "code": code, "endedAt": time.time() * 1000}])
    return code


def _run(command: list[str], run: str) -> int:
    child = subprocess.Popen(command, env=os.environ | {_RUN_VARIABLE: run}, close_fds=False)
    # A terminal sends its interrupt to Deno as well.
    signal.signal(signal.SIGINT, lambda *_: None)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: child.send_signal(received))
    return child.wait()


def _cases(report: Path, root: str) -> Iterator[Case]:
    file = ""
    for suite in ElementTree.parse(report).iter("testsuite"):
        # A step is listed under the module that declared it, such as a library's, right after its test's own file.
        name = suite.get("name", "")
        file = os.path.relpath(os.path.realpath(name), root) if name.startswith(("./", "../")) else file
        for case in suite.iter("testcase"):
            failure = next((found for found in case if found.tag in ("failure", "error")), None)
            outcome = "failed" if failure is not None else "passed" if case.find("skipped") is None else "skipped"
            yield Case(file, case.get("name", ""), outcome, "" if failure is None else failure.get("message", ""))


def _record_cases(recording: Path, run: str, cases: list[Case]) -> None:
    inside = [path for path in recording.glob("*.ndjson") if _first_record(path).get("parent") == run]
    if any(_first_record(path).get("runtime") == "deno" for path in inside):
        for path in inside:
            _overrule(path, [case for case in cases if case.outcome == "failed"])
        return
    if not cases:
        return
    start = _start(f"{run}-files", run, time.time()) | {"runtime": "deno"}
    records = [start, {"type": "blind", "reason": _KEPT_OUT}]
    for file in dict.fromkeys(case.file for case in cases):
        records.append({"type": "file", "file": file})
        records += (
            {"type": "result", **case._asdict(), "name": case.name.split(_STEP_SEPARATOR)}
            for case in cases
            if case.file == file
        )
        records.append({"type": "file-end", "file": file})
    _write(recording, f"{run}-files", records)
    _write(recording, run, [{"type": "runner", "name": "deno"}])


def _overrule(path: Path, failures: list[Case]) -> None:
    """Deno's sanitizers fail a test after it has returned, where the recorder inside cannot see it."""
    messages = {(case.file, case.name): case.message for case in failures}
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    spans = set()
    for record in (record for record in records if record["type"] == "result" and record["outcome"] == "passed"):
        if (message := messages.get((record["file"], _STEP_SEPARATOR.join(record["name"])))) is not None:
            record.update(outcome="failed", message=message)
            spans.add(record["span"])
    for record in (record for record in records if record["type"] == "end" and record["span"] in spans):
        record["outcome"] = "failed"
    if spans:
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


def _first_record(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        record: dict[str, Any] = json.loads(file.readline() or "{}")
    return record


def _start(name: str, parent: str, started: float) -> dict[str, Any]:
    identity = {"id": name, "parent": parent, "isTool": False}
    return {"type": "process", "format": 2, **identity, "startedAt": started * 1000}


def _write(recording: Path, name: str, records: list[dict[str, Any]]) -> None:
    """A full disk must not fail a test. The daemon sees that the process never ended."""
    with suppress(OSError), (recording / f"{name}.ndjson").open("a") as file:
        file.writelines(
            f"{json.dumps({'at': time.clock_gettime_ns(_NODES_CLOCK) // 1000, **record})}\n" for record in records
        )


def _value_of(option: str, words: list[str]) -> str:
    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return parts[parts.index(option) + 1] if option in parts[:-1] else ""


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
