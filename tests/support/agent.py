"""Plays Claude Code's part: it does the work for real, and fires the installed hooks around it."""

import json
import subprocess
import uuid

TRUE_PROOF = "Fixed.\n\n## Proof\n- Two a day -> `npm test`, exit 0\n\nChecks: `npm test`, exit 0\nNot verified: none"


def installed_command(project, settings=".claude/settings.local.json"):
    return next(iter(json.loads(project.read(settings))["hooks"]["SessionStart"]))["hooks"][0]["command"]


def fire(project, command, payload, env=None):
    """What the hook printed, as JSON."""
    content = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    environment = project.env | (env or {})
    done = subprocess.run(["sh", "-c", command], input=content, cwd=project.root, env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


class Agent:
    def __init__(self, project):
        self.project = project
        self.id = str(uuid.uuid4())
        self.cwd = project.given_root
        self.transcript = project.root.parent / "transcripts" / f"{self.id}.jsonl"
        self.env_file = project.root.parent / f"{self.id}.sh"
        self.env_file.touch()
        self.command = installed_command(project)
        self.fields = {}

    def hook(self, name, env=None, **fields):
        common = {"session_id": self.id, "cwd": str(self.cwd), "transcript_path": str(self.transcript)}
        payload = common | self.fields | {"hook_event_name": name} | fields
        return fire(
            self.project, self.command, payload, {"CLAUDE_PROJECT_DIR": str(self.project.given_root)} | (env or {})
        )

    def begin(self, prompt="Fix the fee"):
        self.hook("SessionStart", {"CLAUDE_ENV_FILE": str(self.env_file)}, source="startup")
        return self.prompt(prompt)

    def prompt(self, text):
        assert self.hook("UserPromptSubmit", prompt=text) == {}
        return self

    def start_call(self, tool, **given):
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
        assert self.hook("PreToolUse", **call) == {}
        return call

    def use(self, tool, work=lambda: None, response=None, **given):
        call = self.start_call(tool, **given)
        work()
        assert self.hook("PostToolUse", tool_response=response or {}, **call) == {}
        return call

    def read(self, name, **given):
        self.use("Read", file_path=str(self.cwd / name), **given)

    def edit(self, name, old, new):
        self.use("Edit", lambda: self.project.edit(self.cwd / name, old, new), file_path=str(self.cwd / name))

    def append(self, name, text):
        self.use("Edit", lambda: self.project.append(name, text), file_path=str(self.cwd / name))

    def write(self, name, text):
        self.use("Write", lambda: self.project.write({name: text}), file_path=str(self.cwd / name))

    def in_shell(self, command):
        script = f". '{self.env_file}'; exec 2>&1\n{command}"
        return self.project.run(
            "bash", "-c", script, expect=None, cwd=self.cwd, env={"CLAUDE_CODE_SESSION_ID": self.id}
        )

    def run(self, command, expect=0):
        call = self.start_call("Bash", command=command)
        done = self.in_shell(command)
        assert done.returncode == expect, done.stdout
        if done.returncode:
            self.hook("PostToolUseFailure", error=f"Exit code {done.returncode}\n{done.stdout}", **call)
        else:
            self.hook("PostToolUse", tool_response={"stdout": done.stdout, "stderr": ""}, **call)
        return done.stdout

    def stop(self, reply="Done.", background=()):
        return self.hook("Stop", last_assistant_message=reply, background_tasks=list(background))

    def blocked(self, reply="Done."):
        """The numbered reasons, as one text."""
        answer = self.stop(reply)
        assert answer.get("decision") == "block", answer
        self.block_message = answer["reason"]
        return answer["reason"].split("\n\n")[1]

    def allowed(self, reply=TRUE_PROOF):
        """What the user is told."""
        answer = self.stop(reply)
        assert "decision" not in answer, answer["reason"]
        return answer.get("systemMessage", "").removeprefix("Proof Replay: ")

    def session(self):
        return json.loads(self.project.cli("session", "--session", self.id).stdout)
