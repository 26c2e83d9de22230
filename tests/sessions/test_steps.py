"""The rules by which a session's events become steps."""

import pytest
from msgspec.structs import replace

from proof_replay_server.app.runs.run import new_fact
from proof_replay_server.model import events as stored
from proof_replay_server.model import session_events as said
from proof_replay_server.model.commands import CheckCall, CheckKind, CheckOutcome, CheckResult
from proof_replay_server.model.config import Policy
from proof_replay_server.model.diffs import LineDiff
from proof_replay_server.model.events import Event, EventType
from proof_replay_server.model.hook_events import Action
from proof_replay_server.sessions.projection import project

pytestmark = pytest.mark.unit


class Record:
    def __init__(self):
        self.events, self.texts = [], {}
        self.add(EventType.SESSION_STARTED, said.SessionStarted(provider="claude", external_session_id="s"))
        self.add(EventType.RUN_STARTED, stored.RunStarted("Fix it", Policy(), (), "", ""))

    def add(self, event_type, data, status="observed", nodes=()):
        fact, seq = new_fact("run_1", event_type, status, data), len(self.events) + 1
        same = {name: getattr(fact, name) for name in ("id", "run_id", "origin", "type", "status", "data_json")}
        self.events.append(Event(**same, node_ids=nodes, seq=seq, timestamp=f"{seq:05}", schema_version=3))

    def begin(self, command, agent=""):
        use = said.ToolUse(tool_use_id=command, tool="Bash", action=Action.SHELL, command=command, agent_id=agent)
        self.add(EventType.TOOL_PREPARED, use)
        return use

    def run(self, command, agent=""):
        self.add(EventType.TOOL_COMPLETED, self.begin(command, agent))

    def task(self, task_id, status):
        self.add(EventType.WORKFLOW_TASK_UPDATED, said.TaskNoted(task_id=task_id, task_status=status))

    def edit(self, text, agent=""):
        old, self.texts["a"] = self.texts.get("a", "a b c"), text
        diff = LineDiff(*(own.replace(" ", "\n").encode() for own in (old, text))).unified("a/a", "b/a")
        edits = (said.FileEdit("a", old, text),)
        changed = said.FilesChanged(tool_use_id=text, files=("a",), edits=edits, diff=diff, agent_id=agent)
        self.add(EventType.FILE_CHANGED, changed, nodes=("file:a",))

    def close(self):
        self.add(EventType.CYCLE_CLOSED, said.CycleClosed(is_settled=True, delivery_blob="blob"))

    def cycle(self, **delivery):
        return project("session_1", "/", self.events, lambda _: said.Delivery(**delivery), lambda _: ["x"]).cycles[0]


@pytest.fixture
def record():
    return Record()


@pytest.mark.parametrize(
    ("versions", "marks"),
    [
        (["A b c", "A B c"], ["", ""]),
        (["A b c", "A B c", "a b c"], ["reverted", "reverted", "restored"]),
        (["A b c", "A b C", "a b C"], ["reverted", "", "restored"]),
        (["A b c", "a b c", "A b c"], ["reverted", "restored", ""]),
        (["A b c", "X b c"], ["", ""]),
    ],
)
def test_reverted_edits(record, versions, marks):
    for text in versions:
        record.edit(text)
    steps = record.cycle().steps
    assert ["reverted" * bool(s.reverted_files) + "restored" * bool(s.restored_files) for s in steps] == marks


def test_an_edit_that_is_not_delivered_was_reverted_unless_it_came_after_the_end(record):
    record.edit("A b c")
    record.close()
    assert record.cycle().steps[0].reverted_files == ["a"]
    late = Record()
    late.close()
    late.edit("A b c", agent="helper")
    assert (late.cycle().steps[0].reverted_files, late.cycle().delivery.reverted_node_ids) == ([], [])


def test_work_is_for_the_task_that_was_begun_last_and_alone(record):
    record.task("1", "pending")
    record.run("planning")
    record.task("1", "in_progress")
    record.add(EventType.AGENT_SPAWNED, said.Spawned(child_id="helper"))
    record.run("first")
    record.task("2", "in_progress")
    record.run("second")
    record.run("the helper's", agent="helper")
    record.task("2", "completed")
    record.run("first again")
    record.task("3", "in_progress")
    record.task("4", "in_progress")
    record.run("either")
    assert [step.workflow_id for step in record.cycle().steps] == ["", "1", "2", "1", "1", ""]


def test_a_subagent_is_matched_by_its_type_and_a_guess_is_marked(record):
    for name, kind in (("one", "tester"), ("two", "reader"), ("three", "tester")):
        record.add(EventType.AGENT_SPAWNED, said.Spawned(tool_use_id=name, summary=name, agent_type=kind))
    for child, kind in (("r", "reader"), ("t1", "tester"), ("t2", "tester")):
        record.add(EventType.AGENT_SPAWNED, said.Spawned(child_id=child, agent_type=kind))

    def matches():
        return [(agent.external_agent_id, agent.is_request_guessed) for agent in record.cycle().agents[1:]]

    assert matches() == [("t1", True), ("r", False), ("t2", True)]
    record.add(EventType.AGENT_SPAWNED, said.Spawned(tool_use_id="three", child_id="t1"))
    assert matches() == [("t2", False), ("r", False), ("t1", False)]


def test_a_test_run_that_names_no_call_goes_to_the_one_with_its_command_and_a_pipe_hides_no_failure(record):
    use = record.begin("npm test | tail", agent="helper")
    record.begin("npm run lint")
    run = stored.StoredTestRun(stored.TestRunSummary("t", "jest", 2, 1, 0, True, ()), "blob", "")
    record.add(EventType.TEST_COMPLETED, stored.TestCompleted("rec", use.command, "", 1, (run,)), "failed")
    record.add(EventType.TOOL_COMPLETED, use)
    cycle = record.cycle()
    tests, lint = cycle.steps
    assert (tests.kind, tests.status, tests.tests.failed_names) == ("test", "failed", ["x"])
    assert (tests.agent_run_id, lint.status) == (cycle.agents[1].id, "running")

    record.add(EventType.SESSION_ENDED, said.Data())
    assert (record.cycle().steps[1].status, record.cycle().agents[1].status) == ("abandoned", "interrupted")


def test_a_check_whose_output_tells_of_a_failure_has_failed_whatever_its_exit_code(record):
    use = record.begin("pytest | tail")
    check = CheckCall(command="pytest", words=(), cwd="", kind=CheckKind.TEST, is_javascript=False, decides_exit=False)
    result = CheckResult(call=check, outcome=CheckOutcome.FAILED)
    record.add(EventType.TOOL_COMPLETED, replace(use, exit_code=0, checks=(result,)))
    assert record.cycle().steps[0].status == "failed"


def test_the_files_of_an_old_delivery_are_read_from_its_diff(record):
    record.close()
    diff = "--- a/x y.js\n+++ /dev/null\n@@ -1 +0 @@\n-1\n--- /dev/null\n+++ b/n.js\nFiles a/i.png and b/i.png differ\n"
    files = record.cycle(diff=diff, delivered=("file:x",)).delivery.files
    assert [(f.path, f.change) for f in files] == [("x y.js", "deleted"), ("n.js", "added"), ("i.png", "modified")]
