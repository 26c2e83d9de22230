"""A scratch project, driven through the real command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from proof_replay.cli.main import cli
from proof_replay.workspace import Workspace
from support import mac_like
from support.files import Files

REPOSITORY = Path(__file__).resolve().parents[2]
TOOLCHAINS = REPOSITORY / "tests" / "toolchains"
PROOF_REPLAY = str(Path(sys.executable).parent / "proof-replay")
NOT_INHERITED = (
    "NODE_",
    "BUN_",
    "DENO_",
    "PROOF_REPLAY",
    "GIT_",
    "npm_",
    "XDG_",
    "CLAUDE",
    "CODEX_",
    "GEMINI_",
    "COPILOT_",
    "CURSOR_",
)


class Project(Files):
    patience_seconds = 180

    def __init__(self, root, home):
        root.mkdir(parents=True, exist_ok=True)
        home.mkdir(exist_ok=True)
        self.root = root.resolve()
        # How users and agents name it.
        self.given_root = self.root
        self.workspace = Workspace(root)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
        self.env = inherited | {"HOME": str(home), "npm_config_update_notifier": "false", "NO_COLOR": "1"}
        self.env["TMPDIR"] = str(home)
        if mac_like.IS_ON:
            self.env["TMPDIR"] = str(mac_like.link_to(home))
            self.given_root = mac_like.link_to(self.root)

    def use_toolchain(self, name):
        """The project gets its own node_modules, where tools keep caches, with links to the pinned packages."""
        modules = self.root / "node_modules"
        modules.mkdir(exist_ok=True)
        for entry in (TOOLCHAINS / name / "node_modules").iterdir():
            if entry.name == ".bin" or not entry.name.startswith("."):
                (modules / entry.name).symlink_to(entry)
        self.add_to_path(modules / ".bin")
        return self

    def use_runtimes(self):
        """Bun and Deno are installed for the whole machine, as a rule. No install script has linked their programs."""
        packages, folder = TOOLCHAINS / "runtimes" / "node_modules", Path(self.env["HOME"]) / "runtimes"
        if not folder.exists():
            folder.mkdir()
            (folder / "bun").symlink_to(min(packages.glob("@oven/*/bin/bun")))
            (folder / "deno").symlink_to(min(packages.glob("@deno/*/deno")))
        self.add_to_path(folder)
        self.env |= {"DO_NOT_TRACK": "1", "DENO_NO_UPDATE_CHECK": "1"}
        return self

    def add_to_path(self, folder):
        self.env["PATH"] = f"{folder}{os.pathsep}{self.env['PATH']}"

    def run(self, *command, expect=0, env=None, cwd=None, stdin=""):
        done = subprocess.run(
            command,
            cwd=self.root / (cwd or ""),
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=self.patience_seconds,
        )
        assert expect is None or done.returncode == expect, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def sh(self, script):
        return self.run("sh", "-c", script)

    def git(self, *arguments):
        # Node 20's `node --test` walks .git too, and fails if git packs a large commit's objects meanwhile.
        settings = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "gc.auto=0")
        return self.run("git", *settings, *arguments)

    def commit_all(self):
        if not (self.root / ".git").exists():
            self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "state")

    def cli(self, *arguments, **options):
        done = self.run(PROOF_REPLAY, *arguments, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def spawn(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([PROOF_REPLAY, *arguments], cwd=self.root, env=self.env, **pipes | options)

    def start(self):
        return self.cli("start", "--root", str(self.given_root), "--prompt", "Fix the fee").stdout.strip()

    def test(self, *command, **options):
        return self.cli("test", "--", *(command or ("node", "--test")), **options)

    def red(self, *command, **options):
        done = self.test(*command, expect=None, **options)
        assert done.returncode > 0, done.stdout + done.stderr
        return done

    def challenge(self, *arguments, expect=0):
        return json.loads(self.cli("challenge", "--json", *arguments, expect=expect).stdout)

    def fingerprint(self):
        """Every file, folder and link but the state folder's, with its content and time."""
        paths = (path for path in self.root.rglob("*") if ".proof-replay" not in path.parts)
        return {p: (p.lstat().st_mtime_ns, not p.is_symlink() and p.is_file() and p.read_bytes()) for p in paths}

    def _verdict(self, command, *options, expect=0):
        """The real command and daemon, but in this process: most tests ask several times, and a new Python is slow."""
        if self.workspace.daemon_status() is None:
            # A daemon must get the project's environment.
            return Verdict(self.cli(command, "--json", *options, expect=expect).stdout)
        own = {name: self.env.get(name) for name in (*os.environ, *self.env) if name.startswith(NOT_INHERITED)}
        arguments = [command, "--json", "--root", str(self.given_root), *options]
        done = CliRunner(env=own, catch_exceptions=False).invoke(cli, arguments)
        assert done.exit_code == expect, done.output
        return Verdict(done.stdout)

    def status(self):
        return self._verdict("status")

    def assert_proven(self, *options):
        verdict = self._verdict("finish", *options)
        assert verdict["passed"]
        assert verdict["proven"]
        return verdict

    def assert_blocked(self, check, saying="", *options):
        verdict = self._verdict("finish", *options, expect=2)
        assert not verdict["passed"]
        assert not verdict["proven"]
        assert check in verdict.failed, verdict.failed
        assert saying in verdict.failed[check]
        assert verdict["nextStep"]
        return verdict

    def events(self):
        return list(self.workspace.events())

    def last_test_runs(self):
        completed = [event for event in self.events() if event.type == "test.completed"]
        return [stored["summary"] for stored in completed[-1].data["testRuns"]]

    def last_results(self):
        """Each named test of the last command, and each file that failed as a whole."""
        results = [result for run in self.last_test_runs() for result in self.workspace.test_results(run["id"])]
        return {" > ".join([r.file, *r.name]): r.outcome for r in results if r.name or r.outcome == "failed"}

    def last_counts(self):
        executions = [found for run in self.last_test_runs() for found in self.workspace.executions(run["id"])]
        return {f"{found.file}:{found.label}": found.count for found in executions}


class Verdict(dict):
    def __init__(self, text):
        super().__init__(json.loads(text))

    @property
    def failed(self):
        return {check["id"]: check["detail"] for check in self["checks"] if not check["passed"]}

    def lines(self, state):
        return sorted({statement["line"] for statement in self["changedStatements"] if statement["state"] == state})
