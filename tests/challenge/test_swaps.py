import pytest

from support import fees
from support.agent import Agent
from support.marks import wide
from support.project import PROOF_REPLAY
from support.runner_project import PASSING, REGRESSION, RunnerProject
from support.setups import setup_named

BENT = 'test("one day", () => { equal(lateFee(1), 1); });\n'


def names(tests):
    return [test["name"] for test in tests]


def trials(project):
    return [event.data["summary"] for event in project.events() if event.type == "trial.completed"]


@pytest.mark.parametrize("setup", ["commonjs", *wide("tsc", "vitest4-forks", "jest30-babel")])
def test_a_fix_before_its_test_is_proven_and_a_bent_test_shows(project, setup):
    setup = setup_named(setup)
    setup.install(project)
    fee = RunnerProject(project, setup).start(PASSING + BENT)
    fee.fix()
    fee.write_tests(PASSING + BENT.replace(", 1)", ", 2)")).write_tests(REGRESSION, "rate").green()
    assert "proof-replay challenge" in project.assert_blocked("reproduction")["nextStep"]
    before = project.fingerprint()
    found = project.challenge()
    assert project.fingerprint() == before
    assert sorted(names(found["detectingTests"])) == ["one day", "two a day"]
    assert names(found["brokenTests"]) == ["one day"]
    assert "one day" in project.assert_proven()["notes"][0]


def test_a_test_that_passes_on_the_old_code_proves_nothing(started):
    fees.fix(started)
    started.append(fees.TESTS, 'test("is a number", () => { assert.ok(lateFee(3) > 0); });')
    assert "[not-found]" in started.cli("challenge", expect=1).stderr
    started.test()
    assert "do not detect the change" in started.cli("challenge", expect=2).stdout
    assert "Write a test that the old code fails" in started.assert_blocked("reproduction")["nextStep"]


def test_a_named_command_needs_no_earlier_run_and_a_repeat_runs_nothing(fixed_first):
    project = fixed_first.write({"test/other.test.js": fees.IMPORTS + fees.LABEL_TEST})
    first = project.challenge("--", "npm", "test")
    narrowed = f"npm test -- {fees.TESTS}"
    assert trials(project)[:4] == [
        "today: npm test",
        "old-code: npm test",
        f"old-code, again: {narrowed}",
        f"control: {narrowed}",
    ]
    events = project.events()
    project.append("README.md", "More.")
    project.workspace.stop_daemon()
    assert project.challenge() == first
    assert project.events() == events
    project.assert_proven()


def test_a_challenge_does_not_speak_for_a_test_that_was_edited_since(fixed_first):
    fixed_first.challenge("node", "--test")
    fixed_first.edit(fees.TESTS, "assert.equal(lateFee(3), 6)", "lateFee(3)")
    fixed_first.test()
    assert fixed_first.assert_blocked("passing-verification", "its code has changed")["challenge"] is None


def test_a_flaky_test_proves_nothing(started, tmp_path):
    fees.fix(started)
    once = f"""
        test("flakes", () => {{
          const fs = require("node:fs");
          if (lateFee(3) !== 6 && !fs.existsSync("{tmp_path}/seen")) throw fs.writeFileSync("{tmp_path}/seen", "");
        }});
    """
    started.append(fees.TESTS, once)
    started.test()
    assert started.challenge(expect=2)["flakyTests"] == [f'"flakes" ({fees.TESTS})']
    started.assert_blocked("reproduction")


def test_a_test_that_the_copy_breaks_is_neither_a_reproduction_nor_an_old_failure(buggy):
    needs_hg = 'test("needs hg", () => { require("node:fs").statSync(".hg"); assert.ok(lateFee(3) < 7); });'
    buggy.append(fees.TESTS, needs_hg)
    buggy.write({".hg/requires": "store"}).start()
    fees.fix(buggy)
    buggy.test()
    assert "not in a copy of it, even with today's code [challenge-failed]" in buggy.cli("challenge", expect=1).stderr
    buggy.assert_blocked("reproduction")
    buggy.edit(fees.SOURCE, "days * 2", "days * 3")
    buggy.red()
    buggy.challenge("node", "--test", expect=2)
    assert buggy.assert_blocked("passing-verification")["preExistingFailures"] == []


def test_new_data_and_ignored_files_are_there_for_the_old_code_too(buggy):
    buggy.write({".gitignore": "rates.js\n", "rates.js": "module.exports = 2;"}).start()
    fees.fix(buggy.write({"data/days.json": "3"}))
    buggy.append(fees.TESTS, 'test("runs", () => { lateFee(require("../data/days.json") * require("../rates")); });')
    buggy.test()
    assert not buggy.challenge(expect=2)["problem"]


def test_a_command_that_does_not_build_is_refused(project):
    setup = setup_named("tsc")
    setup.install(project)
    fee = RunnerProject(project, setup).start()
    fee.fix()
    project.run("tsc")
    project.test("node", "--test", "dist/test/fee.test.js")
    assert "name a command that builds first" in project.cli("challenge", expect=1).stderr
    project.assert_blocked("reproduction")


def test_a_plain_script_is_challenged_at_command_level(started):
    fees.fix(started)
    started.write({"repro.js": fees.REPRO_SCRIPT}).test("node", str(started.root / "repro.js"))
    assert started.challenge()["detects"]
    assert started.assert_proven()["reproducingTests"][0]["commandLevel"]


def test_an_agent_challenges_its_own_test_command(buggy):
    buggy.cli("claude", "install")
    agent = Agent(buggy).begin()
    agent.edit(fees.SOURCE, "days * 1", "days * 2")
    agent.edit(fees.TESTS, 'test("labels', fees.REGRESSION_TEST + 'test("labels')
    agent.run("npm test")
    agent.run(f"{PROOF_REPLAY} challenge")
    assert trials(buggy)[0] == "old-code: npm test"
    assert agent.allowed().startswith("proven")


def test_old_tests_that_could_not_run_are_not_said_to_pass(started):
    started.write({"package.json": {"scripts": {"test": f"grep -q 'two a day' {fees.TESTS} && node --test"}}})
    fees.fix(started)
    started.append(fees.TESTS, fees.REGRESSION_TEST)
    said = started.cli("challenge", "--", "npm", "test").stdout
    assert "Whether the old tests pass on the new code could not be told" in said
    assert "No old test fails" not in said
