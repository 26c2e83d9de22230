"""A session of over 300 calls, with subagents that overlap, work in the background, and work in a worktree."""

import json
from contextlib import contextmanager

from proof_replay.connection import call
from proof_replay_stubs.hooks_pb2 import HandleRequest
from proof_replay_stubs.hooks_pb2_grpc import HooksStub
from support import fees
from support.agent import Agent

LIBRARY = {f"lib/part{n}.js": f"exports.part{n} = function part{n}() {{\n  return {n};\n}};\n" for n in range(12)}
OTHER_FILES = {
    "src/legacy.js": "function legacyFee() {\n  return 1;\n}\n",
    "src/round.js": "exports.round = Math.round;\n",
    "rates.json": {"day": 1},
}
GRACE_TESTS = "test/grace.test.js"
FAILING = ["charges two a day", *(f"charges {2 * days} for {days} days" for days in (1, 2, 4, 5))]
PROMPT = "Charge two a day, and tidy up the fee module"
QUESTION = "Why does the fee start at one day?"
INTERRUPTED = "Rename lateFee to overdueFee"


class DirectAgent(Agent):
    """Hands the hooks of its own checkout to the daemon itself, since 600 hook processes would take long."""

    def hook(self, name, env=None, **fields):
        if env or self.cwd != self.project.root:
            return super().hook(name, env, **fields)
        common = {"session_id": self.id, "cwd": str(self.cwd), "transcript_path": str(self.transcript)}
        payload = json.dumps(common | self.fields | {"hook_event_name": name} | fields).encode()
        request = HandleRequest(agent="claude", payload=payload)
        return json.loads(call(self.project.root, lambda channel: HooksStub(channel).Handle(request)).output or "{}")

    @contextmanager
    def as_subagent(self, agent_id, cwd=None):
        self.fields, self.cwd = {"agent_id": agent_id, "agent_type": "general-purpose"}, cwd or self.project.root
        yield
        self.fields, self.cwd = {}, self.project.root

    def ask(self, description):
        return self.start_call(
            "Agent", description=description, prompt=f"{description}.", subagent_type="general-purpose"
        )

    def search(self, pattern, found):
        self.use("Grep", response={"filenames": list(found)}, pattern=pattern)

    def set_task(self, task_id, status):
        self.use("TaskUpdate", taskId=task_id, status=status)

    def finish_command(self, begun):
        done = self.in_shell(begun["tool_input"]["command"])
        if done.returncode:
            self.hook("PostToolUseFailure", error=f"Exit code {done.returncode}\n{done.stdout}", **begun)
        else:
            self.hook("PostToolUse", tool_response={"stdout": done.stdout}, **begun)


def work_at_length(project, side, library):
    """Three prompts: a fix, a question, and a rename that is interrupted. `side` is a worktree of the project."""
    agent = DirectAgent(project).begin(PROMPT)
    for number, subject in enumerate(("Reproduce the bug", "Fix the rate"), 1):
        agent.use("TaskCreate", response={"task": {"id": str(number)}}, subject=subject)
    for number in range(26):
        agent.search(f"fee{number}", library[:10])
        for offset in range(10):
            agent.read(library[(number + offset) % len(library)])
        agent.use("Bash", response={"stdout": "clean"}, command=f"git log --oneline -{number + 1}")

    agent.set_task("1", "in_progress")
    _overlap(agent)
    agent.set_task("1", "completed")

    agent.set_task("2", "in_progress")
    _in_a_worktree(agent, side)
    agent.edit(fees.SOURCE, " due", " owed")
    agent.edit(fees.SOURCE, "days * 1", "days * 2")
    agent.edit(fees.SOURCE, " owed", " due")
    agent.append("README.md", "A day costs two.\n")
    agent.edit("rates.json", "1", "2")
    agent.run("rm src/legacy.js && mv src/round.js src/rounding.js")
    agent.run("node --test test/*.test.js")
    agent.set_task("2", "completed")

    begun = agent.ask("Audit the docs")
    agent.hook("PostToolUse", tool_response={"agentId": "auditor", "isAsync": True}, **begun)
    with agent.as_subagent("auditor"):
        agent.hook("SubagentStart")
    while "decision" in agent.stop(
        "Done.\n\n## Proof\n- Two a day -> `node --test test/*.test.js`, exit 0\n\nNot verified: none"
    ):
        pass

    agent.prompt(QUESTION)
    with agent.as_subagent("auditor"):
        agent.read("README.md")
        agent.hook("SubagentStop", last_assistant_message="The docs agree with the code.")
    agent.read(fees.SOURCE)
    agent.stop("Day zero is free.")

    agent.prompt(INTERRUPTED)
    agent.edit(fees.SOURCE, "function lateFee", "function overdueFee")
    agent.edit(fees.SOURCE, "{ lateFee,", "{ lateFee: overdueFee,")
    return agent.prompt("Wait, list the callers first")


def _overlap(agent):
    """Two subagents start in the other order than they were asked for, and run tests at the same time."""
    asked = {"writer": agent.ask("Write the failing tests"), "checker": agent.ask("Check the old tests")}
    for name in reversed(asked):
        with agent.as_subagent(name):
            agent.hook("SubagentStart")
            agent.read(fees.TESTS)
    tests = "".join(
        f'test("{name}", () => assert.equal(lateFee({days}), {2 * days}));\n'
        for name, days in zip(FAILING, (3, 1, 2, 4, 5), strict=True)
    )
    with agent.as_subagent("writer"):
        agent.write(GRACE_TESTS, fees.IMPORTS + tests)
    begun = {}
    for name, file in (("writer", GRACE_TESTS), ("checker", fees.TESTS)):
        with agent.as_subagent(name):
            begun[name] = agent.start_call("Bash", command=f"node --test {file}")
    for name in asked:
        with agent.as_subagent(name):
            agent.finish_command(begun[name])
            agent.hook("SubagentStop", last_assistant_message=f"The {name} is done.")
        agent.hook("PostToolUse", tool_response={"agentId": name}, **asked[name])


def _in_a_worktree(agent, side):
    begun = agent.ask("Try a flat rate")
    with agent.as_subagent("experimenter", side.root):
        agent.hook("SubagentStart")
        agent.read(fees.SOURCE)
        agent.edit(fees.SOURCE, " due", " flat")
        agent.run("node --test", expect=1)
        agent.hook("SubagentStop", last_assistant_message="A flat rate breaks the label.")
    agent.hook("PostToolUse", tool_response={"agentId": "experimenter"}, **begun)
