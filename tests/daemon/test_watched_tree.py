"""Hooks and editors rely on the watcher. What it misses must never lead to a false "proven"."""

import os
import random
import shutil
import time

import pytest

from proof_replay_server.model.trees import tree_of
from proof_replay_server.workspace.ignore import IgnoreMatcher, read_rules
from proof_replay_server.workspace.scanner import Scanner
from proof_replay_server.workspace.state import StateFolder
from proof_replay_server.workspace.watched_tree import WatchedTree
from support import fees
from support.agent import Agent
from support.files import Files

pytestmark = pytest.mark.linux("rests on what inotify tells of")


class Watched(Files):
    def __init__(self, root):
        self.root = root
        self.write({".gitignore": "/a/gen\n", "a/gen/out.js": "1", "a/b/one.js": "1", "two.js": "2"})
        state = StateFolder(root)
        state.create()
        self.tree = WatchedTree(state, Scanner(root, lambda _: None))
        self.tree.refresh()
        self.matcher = IgnoreMatcher(read_rules(root, ()))

    def on_disk(self):
        return dict(tree_of(Scanner(self.root, lambda _: None).scan(self.matcher)))

    def as_watched(self):
        """On a busy machine the marker may be late, and after a folder has moved the watcher is replaced."""
        for _ in range(200):
            if self.tree._watched(self.matcher):
                return dict(tree_of(self.tree._last_look.snapshot))
            self.tree.refresh()
        raise AssertionError("the watcher never caught up")


@pytest.fixture
def watched(tmp_path):
    (tmp_path / "project").mkdir()
    made = Watched(tmp_path.resolve() / "project")
    yield made
    made.tree.stop()


def hard_link(project, name):
    """A write through it gives no event."""
    link = project.root.parent / f"link-{name.replace('/', '-')}"
    os.link(project.root / name, link)
    return link


@pytest.mark.unit
def test_the_watchers_files_are_those_on_the_disk(watched):
    root, chance = watched.root, random.Random(0)
    (root / "a").rename(root / "moved")
    assert "moved/gen/out.js" in watched.as_watched()
    watched.write({"moved/gen/out.js": "2", "nested/x.js": "1"})
    assert watched.as_watched() == watched.on_disk()
    watched.write({"nested/.git": "gitdir: /elsewhere/.git/worktrees/nested\n"})
    assert "nested/x.js" not in watched.as_watched()
    watched.write({"nested/y.js": "1", **{f"many/{n}.js": "1" for n in range(300)}})
    (root / "moved/b").rename(root.parent / "outside")
    for step in range(60):
        folder, other = (root.joinpath(*chance.choices("cde", k=chance.randint(1, 2))) for _ in range(2))
        if folder.is_dir() and chance.random() < 0.25:
            shutil.rmtree(folder)
        elif folder.is_dir() and not other.exists() and other.parent.is_dir() and other.parent != folder:
            folder.rename(other)
        else:
            watched.write({folder / f"{step % 3}.js": str(step)})
        if step % 3 == 0:
            assert watched.as_watched() == watched.on_disk()


@pytest.mark.unit
def test_under_other_rules_or_after_a_missed_write_the_disk_is_read(watched):
    without_patterns = IgnoreMatcher(type(watched.matcher.rules)((".proof-replay",)))
    look = watched.tree.look(without_patterns)
    assert (look.watched_ns, "a/gen/out.js" in look.snapshot) == (0, True)

    hard_link(watched, "two.js").write_text("unseen")
    time.sleep(0.1)
    assert watched.as_watched() != watched.on_disk()
    while watched.tree._trusted_from == 0 and watched.as_watched() != watched.on_disk():
        assert dict(tree_of(watched.tree.read(watched.matcher))) == watched.on_disk()
    assert watched.as_watched() == watched.on_disk()
    assert watched.tree.look(watched.matcher).watched_ns == 0


def test_an_agents_unseen_write_is_its_own_and_an_editor_is_not_told_proven(installed):
    installed.write({"src/other.js": "exports.other = () => 1;\n"}).workspace.scan()
    link, agent = hard_link(installed, "src/other.js"), Agent(installed).begin()
    agent.append(fees.TESTS, fees.REGRESSION_TEST)
    agent.run("npm test", expect=1)
    agent.edit(fees.SOURCE, "days * 1", "days * 2")
    agent.run("npm test")
    assert installed.workspace.marks().verdict.proven

    agent.run(f"echo 'exports.other = () => 2;' > {link}")
    assert not installed.workspace.marks().verdict.proven
    agent.run("npm test")
    verdict = installed.status()
    assert not verdict["proven"]
    assert "src/other.js" in {statement["file"] for statement in verdict["changedStatements"]}
    assert "src/other.js" in agent.blocked()


def test_a_pass_that_rested_on_an_unseen_write_does_not_count_once_that_is_undone(installed):
    test = 'test("reads", () => { require("assert").equal(lateFee(3), +require("fs").readFileSync("rate.json")); });\n'
    installed.write({"rate.json": "7"}).workspace.scan()
    link, agent = hard_link(installed, "rate.json"), Agent(installed).begin()
    agent.append(fees.TESTS, test)
    agent.run("npm test", expect=1)
    agent.edit(fees.SOURCE, "days * 1", "days * 2")
    agent.run(f"printf 6 > {link}; npm test")
    agent.run("printf 7 > rate.json")
    assert not installed.status()["proven"]
    assert "passing-verification" in installed.status().failed


def test_after_a_branch_switch_the_task_goes_on_against_the_new_files(installed):
    def modules(text):
        return {f"src/many/m{n}.js": f"exports.f = () => {text};\n" for n in range(120)}

    installed.write(modules(1)).commit_all()
    installed.git("checkout", "-qb", "other")
    installed.write(modules(2)).commit_all()
    installed.git("checkout", "-q", "-")
    agent = Agent(installed).begin("Fix the fee")
    agent.append(fees.TESTS, 'test("runs", () => { lateFee(3); });')
    agent.edit(fees.SOURCE, "days * 1", "days * 2")
    agent.run("npm test")
    agent.run("git checkout -q other")
    agent.write(".proof-replay/config.json", {"stopPolicy": {"requireCheck": False, "requireExecutedChanges": False}})
    agent.run("true > /dev/null; touch README.md")
    first, second = agent.session()["cycles"]
    assert first["prompt"] == second["prompt"] == "Fix the fee"
    assert {statement["file"] for statement in installed.status()["changedStatements"]} == {fees.SOURCE}
    agent.edit(fees.SOURCE, "days * 2", "days * 3")
    assert "src/fee.js" in agent.blocked()
    agent.run("npm test")
    assert agent.allowed().startswith("checked")


@pytest.mark.wide
@pytest.mark.parametrize(("also", "standing"), [("src/other.js", "proven"), ("babel.config.js", "checked")])
def test_a_failure_from_before_a_branch_switch_counts_unless_a_config_came_with_it(installed, also, standing):
    def files(text):
        return dict.fromkeys([also, *(f"src/many/m{n}.js" for n in range(120))], f"exports.f = () => {text};\n")

    agent = Agent(installed.write(files(1))).begin("Fix the fee")
    agent.append(fees.TESTS, fees.REGRESSION_TEST)
    agent.run("npm test", expect=1)
    installed.write(files(2))
    agent.use("Edit", lambda: fees.fix(installed), file_path=str(installed.root / fees.SOURCE))
    agent.run("npm test")
    assert agent.allowed().startswith(standing)
    assert len(agent.session()["cycles"]) == 2
