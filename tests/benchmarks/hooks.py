"""A hook call, as a whole process, beside `python -I -S -c pass`. The repository has 1,000 files, times the scale."""

import itertools
import json
import sqlite3
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import closing
from functools import partial

from benchmarks.graph import fill
from benchmarks.suites import module_text
from benchmarks.timing import SCALE, report, scratch_project
from support import fees
from support.agent import Agent
from support.waiting import eventually

ROUNDS = 40
SLOW_STOPS = 3
SLOW_FILES = 60
TARGETS = {"read": 2, "edit": 4, "command": 3, "Stop": 10}


class TimedAgent(Agent):
    """Each hook is followed by the floor, so that both meet the same load."""

    kind = "other"

    def __init__(self, project):
        super().__init__(project)
        self.samples = defaultdict(list)

    def hook(self, name, env=None, **fields):
        payload = {"session_id": self.id, "cwd": str(self.cwd), "transcript_path": str(self.transcript)}
        content = json.dumps(payload | {"hook_event_name": name} | fields).encode()
        launcher = f"{self.project.env['HOME']}/.local/share/proof-replay/hook"
        output = self._timed(f"{self.kind} {name}", [launcher, "claude"], content, env)
        self._timed("floor", [sys.executable, "-I", "-S", "-c", "pass"], b"", env)
        return json.loads(output or "{}")

    def _timed(self, label, command, content, env):
        environment = self.project.env | (env or {})
        start = time.perf_counter()
        done = subprocess.run(command, input=content, cwd=self.cwd, env=environment, capture_output=True, check=True)
        self.samples[label].append(time.perf_counter() - start)
        return done.stdout

    def work(self, number):
        """One prompt cycle."""
        self.kind = "other"
        self.prompt("Change the fee")
        self.kind = "read"
        self.read(f"src/area{number % 40}/module{number}.js")
        self.kind = "edit"
        self.edit(fees.SOURCE, "return days * ", "return days * 1 * ")
        self.kind = "command"
        self.run("npm test")
        self.kind = "Stop"
        assert self.allowed().startswith("checked")

    def medians(self, kinds=TARGETS):
        """For each kind, the slower of its hooks."""
        found = {label: statistics.median(times) for label, times in self.samples.items()}
        return {kind: max(m for label, m in found.items() if label.startswith(kind)) for kind in ("floor", *kinds)}


def prepare(project):
    modules = {
        f"src/area{n % 40}/module{n}.js": module_text(n) + "module.exports = { run };" for n in range(1000 * SCALE)
    }
    project.write(fees.FILES | modules).append(fees.TESTS, 'test("runs", () => { lateFee(3); });')
    project.commit_all()
    project.cli("claude", "install")
    project.cli("scan")
    return TimedAgent(project).begin()


def grow(agent):
    """A million events of earlier runs, and a transcript of 100 MB."""
    agent.project.workspace.stop_daemon()
    data = json.dumps({"summary": "Read src/area1/module1.js", "toolUseId": "toolu_0123456789", "tool": "Read"})
    rows = ((f"old_{n}", f"run_old_{n // 200}", data, f"{n:064x}") for n in range(1_000_000))
    with closing(sqlite3.connect(agent.project.root / ".proof-replay/ledger.db")) as ledger, ledger:
        columns = "id, run_id, data, hash, schema_version, timestamp, origin, type, status, node_ids"
        rest = "3, '2026-01-01T00:00:00.000Z', 'fact', 'tool.completed', 'completed', '[]'"
        ledger.executemany(f"INSERT INTO events ({columns}) VALUES (?, ?, ?, ?, {rest})", rows)
    agent.transcript.parent.mkdir(exist_ok=True)
    with agent.transcript.open("w") as transcript:
        for number in range(25_000):
            message = {"id": f"msg_{number}", "usage": {"input_tokens": 9}, "content": [{"text": "word " * 800}]}
            transcript.write(json.dumps({"message": message}) + "\n")
    agent.project.cli("scan")


def hooks():
    with scratch_project() as small, scratch_project() as large:
        agents = [prepare(small), prepare(large)]
        grow(agents[1])
        for number in range(ROUNDS):
            for agent in agents:
                agent.work(number)
        assert agents[1].session()["tokens"]["totalTokens"] == 9 * 25_000
        usual, grown = (agent.medians() for agent in agents)
    for kind, target in TARGETS.items():
        report(f"hook: {kind}", usual["floor"], usual[kind], usual[kind] / usual["floor"], target, "x")
    for kind in TARGETS:
        report(
            f"hook: {kind}, a million events and 100 MB", usual[kind], grown[kind], grown[kind] / usual[kind], 1.2, "x"
        )


def eight_sessions():
    """One session has rewritten many files, which its Stop must judge. The other seven take turns meanwhile."""
    with scratch_project() as project:
        others = [prepare(project), *(TimedAgent(project).begin() for _ in range(6))]
        slow = Agent(project).begin()

        def take_turns(is_wanted):
            samples = defaultdict(list)
            for number in itertools.count():
                agent = others[number % len(others)]
                agent.samples.clear()
                agent.kind = "read"
                agent.read(f"src/area{number % 40}/module{number % 1000}.js")
                agent.kind = "edit"
                agent.write(f"notes/{agent.id}.js", f"exports.turn = {time.time_ns()};\n")
                agent.kind = "command"
                agent.use("Bash", command="./check")
                if not is_wanted(number):
                    break
                for label, times in agent.samples.items():
                    samples[label] += times
            return samples

        at_rest, during, stop_seconds = take_turns(lambda number: number < ROUNDS), defaultdict(list), []
        for turn in range(SLOW_STOPS):
            slow.prompt("Rewrite everything")
            texts = {f"src/slow/{n}.js": module_text(n + 1000 * turn) * 3 for n in range(SLOW_FILES)}
            slow.use("Bash", partial(project.write, texts), command="./rewrite")
            slow.use("Bash", command="npx eslint .")
            project.cli("scan")
            for agent in others:
                # A new cycle's baseline has the rewritten files, so that they are not this session's work too.
                agent.prompt("Go on")
            stopping, start = threading.Thread(target=slow.stop), time.perf_counter()
            stopping.start()
            for label, times in take_turns(lambda _, stopping=stopping: stopping.is_alive()).items():
                during[label] += times
            stop_seconds.append(time.perf_counter() - start)
            stopping.join()
    print(f"eight sessions, one in a Stop of {statistics.median(stop_seconds):.1f} s")
    assert len(during["read PreToolUse"]) >= SLOW_STOPS, "the Stop was not slow enough to be seen"
    for label in (label for label in at_rest if label != "floor"):
        rest, busy = statistics.median(at_rest[label]), statistics.median(during[label])
        report(f"  {label}", rest, busy, busy / rest, 2, "x")


def hooks_while_indexing():
    with scratch_project() as project, scratch_project() as vendored:
        fill(vendored, 600_000)
        agent = prepare(project)
        agent.prompt("Read the code")
        medians = []
        for is_indexing in (False, True):
            if is_indexing:
                vendored.root.rename(project.root / "vendor")
                eventually(lambda: project.workspace.start_daemon().files_to_index)
            agent.samples.clear()
            agent.kind = "read"
            for number in range(ROUNDS // 2):
                agent.read(f"src/area{number % 40}/module{number}.js")
            medians.append(max(statistics.median(times) for times in agent.samples.values()))
        assert project.workspace.start_daemon().files_to_index, "the index ended first"
    report("hook: read, during an index, beside an idle daemon", *medians, medians[1] / medians[0], None, "x")
