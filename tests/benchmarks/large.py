"""What must not grow with the repository. The usual size is 2,000 files, and for the editor 10,000."""

import asyncio
from itertools import islice

from benchmarks.dashboard import QuickAgent, large_session, save_to_diagnostic
from benchmarks.hooks import TimedAgent
from benchmarks.suites import module_text
from benchmarks.timing import SCALE, report, scratch_project
from support import fees

FILES = 2000 * SCALE
ROUNDS = 20
PROMPTS = 25
SWITCHED = 5000
# How long the hook client waits for each kind of hook.
DEADLINES = {"PreToolUse": 5, "PostToolUse": 5, "UserPromptSubmit": 10, "Stop": 25}


def modules(count, seed=0):
    return {f"src/area{n % 40}/module{n}.js": module_text(n + seed) + "module.exports = { run };" for n in range(count)}


def prepare(project, files):
    project.write(fees.FILES | modules(files)).append(fees.TESTS, 'test("runs", () => { lateFee(3); });')
    project.commit_all()
    project.cli("claude", "install")
    project.workspace.scan()


def large_hooks():
    """The slower of the two hooks around a command. Each follows an edit, so that the recorder needs a new plan."""
    with scratch_project() as project:
        prepare(project, FILES)
        agent = TimedAgent(project).begin()
        for number in range(ROUNDS):
            agent.work(number)
            agent.kind = "other"
            agent.prompt("Take a note")
            agent.kind = "writing"
            agent.run(f"echo {number} >> NOTES.md")
        found = agent.medians(("command", "writing"))
    for kind, name in (("command", "a test command"), ("writing", "a command that writes")):
        report(f"hook: {name}, {FILES:,} files", found["floor"], found[kind], found[kind] / found["floor"], 3, "x")


def growth_per_prompt():
    """Each prompt has an edit and a test run. Each read adds three events, whatever the repository's size."""
    with scratch_project() as project:
        prepare(project, FILES)
        agent, paths = QuickAgent(project).begin(), iter(modules(FILES))

        def size():
            project.workspace.stop_daemon()
            return (project.root / ".proof-replay/ledger.db").stat().st_size

        for reads in (1, 10):
            before = size()
            for _ in range(PROMPTS):
                # Someone else changes a file too, so that the difference from the first tree keeps growing.
                project.append(next(paths), "// Seen.\n")
                agent.prompt("Change the fee")
                for path in islice(paths, reads):
                    agent.read(path)
                agent.edit(fees.SOURCE, "return days * ", "return days * 1 * ")
                agent.run("npm test")
                assert agent.allowed().startswith("checked")
            growth = (size() - before) / PROMPTS / 1000
            report(f"growth for a prompt that reads {reads} of {FILES:,} files", 0, 0, growth, 20, " KB")


def large_editor():
    files = 10_000 * SCALE
    with scratch_project() as project:
        large_session(project, files=files, events=500)
        delay = asyncio.run(save_to_diagnostic(project))
    report(f"editor: a save, until its diagnostic, {files:,} files", 0, 0, delay * 1000, 200, " ms")


def branch_switch():
    """The slowest hook of each kind from the switch to the next prompt, while the index is at the new files."""
    files = max(FILES, SWITCHED)
    for who in ("the agent", "the user"):
        with scratch_project() as project:
            project.write(fees.FILES | modules(files)).append(fees.TESTS, 'test("runs", () => { lateFee(3); });')
            project.commit_all()
            project.git("checkout", "-qb", "other")
            project.write(modules(SWITCHED, seed=files)).commit_all()
            project.git("checkout", "-q", "-")
            project.cli("claude", "install")
            project.workspace.scan()
            agent = TimedAgent(project).begin()
            agent.edit(fees.SOURCE, "return days * ", "return days * 1 * ")
            agent.run("npm test")
            agent.samples.clear()
            if who == "the agent":
                agent.run("git checkout -q other")
            else:
                project.git("checkout", "-q", "other")
            agent.run("npm test")
            assert agent.allowed().startswith("checked")
            agent.work(0)
        print(f"after {who} switches {SWITCHED:,} of {files:,} files")
        for hook, deadline in DEADLINES.items():
            slowest = max(max(times) for label, times in agent.samples.items() if label.endswith(f" {hook}"))
            report(f"  {hook}", 0, 0, slowest, deadline, " s")
