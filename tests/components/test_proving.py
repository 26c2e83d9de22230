"""Fixes in components, with the real compilers and runners."""

import json
from pathlib import Path

import pytest

from support import components as c
from support.agent import TRUE_PROOF, Agent
from support.project import PROOF_REPLAY

EXECUTED = "changed-node-executed"
REGRESSION = 'test("two a day", async () => expect((await show(Fee, { days: 3 })).text()).toContain("Fee: 6"));\n'
LATE = 'test("late", async () => expect((await show(Fee, { days: 11 })).text()).toContain("Overdue"));\n'
WAIVING = """test("waive", async () => {
  const page = await show(Fee, { days: 3 });
  await page.click("button");
  expect(page.text()).toContain("Fee: 0");
});
"""
ONLY_IMPORTS = 'test("loads", () => expect(Fee).toBeDefined());\n'
wide = pytest.mark.wide


def stacks(*always, also=()):
    chosen = [pytest.param(stack, id=stack.id, marks=() if stack in always else wide) for stack in (*always, *also)]
    return pytest.mark.parametrize("stack", chosen)


def add_markup(project, stack):
    """Line 13 is a branch, and line 14 has a handler."""
    markup = stack.pick(
        '<b v-if="days > 10">Overdue</b>\n<button @click="waived = true">Waive</button>',
        "{#if days > 10}<b>Overdue</b>{/if}\n<button onclick={() => (waived = true)}>Waive</button>",
    )
    project.edit(stack.path, "</p>\n", f"</p>\n{markup}\n")


def places(verdict, state):
    return [(own["line"], own["kind"]) for own in verdict["changedStatements"] if own["state"] == state]


@stacks(c.VUE_IN_JSDOM, c.SVELTE_IN_JSDOM, also=[c.VUE_UNDER_JEST])
def test_a_fix_is_refused_for_each_place_that_no_passing_test_reached(project, stack):
    stack.install(project).write(stack.tests(REGRESSION)).start()
    project.red("npm", "test")
    project.edit(stack.path, "days * 1;", "days > 99 ? 0 : " + stack.pick("props.", "") + "days * 2;")
    add_markup(project, stack)
    failing = LATE.replace("Overdue", "Never") + WAIVING.replace("Fee: 0", "Never")
    project.write(stack.tests(REGRESSION + failing)).red("npm", "test")
    verdict = project.assert_blocked(EXECUTED, f"{stack.path}:13")
    handler = stack.pick("handler", "arrow-body")
    assert places(verdict, "not_executed") == [(6, "arm"), (13, "branch"), (14, handler)]
    assert places(verdict, "not_measured") == []

    project.edit(stack.path, "days > 99 ? 0 : " + stack.pick("props.", ""), "")
    project.write(stack.tests(REGRESSION + LATE + WAIVING)).test("npm", "test")
    project.assert_proven()


@stacks(also=[c.VUE_ON_A_SERVER, c.SVELTE_ON_A_SERVER])
def test_server_rendering_shows_branches_and_says_that_it_has_no_handlers(project, stack):
    stack.install(project).write(stack.tests(REGRESSION)).start()
    project.red("npm", "test")
    project.edit(stack.path, "days * 1", "days * 2")
    add_markup(project, stack)
    project.test("npm", "test")
    assert places(project.assert_blocked(EXECUTED, "never ran"), "not_executed") == [(13, "branch")]
    project.write(stack.tests(REGRESSION + LATE)).test("npm", "test")
    verdict = project.assert_blocked(EXECUTED, "mount the component in a test with a DOM")
    assert verdict.lines("not_measured") == [14]
    project.edit(stack.path, stack.pick(' @click="waived = true"', " onclick={() => (waived = true)}"), "")
    project.test("npm", "test")
    project.assert_proven()


@stacks(also=[c.VUE_IN_JSDOM, c.SVELTE_IN_JSDOM, c.VUE_ON_A_SERVER, c.SVELTE_ON_A_SERVER, c.VUE_UNDER_JEST])
def test_styles_constants_and_static_markup_need_a_rendering_and_not_only_an_import(project, stack):
    plain = f"src/Plain.{stack.dialect}"
    stack.install(project).write({plain: stack.pick("<template><i>One</i></template>\n", "<i>One</i>\n")})
    imports = f'import Plain from "../{plain}";\n{ONLY_IMPORTS}'
    project.write(stack.tests(imports)).start()
    project.edit(plain, "One", "Two")
    for old, new in (("black", "red"), ("Fee:", "Due:"), ("function fee", "const RATE = 2;\nfunction fee")):
        project.edit(stack.path, old, new)
    project.test("npm", "test")
    assert [own["state"] for own in project.status()["changedStatements"]] == ["not_executed"] * 4
    project.write(
        stack.tests(imports + 'test("shows", async () => [await show(Fee, { days: 1 }), await show(Plain)]);')
    )
    project.test("npm", "test")
    assert [own["state"] for own in project.status()["changedStatements"]] == ["executed"] * 4


@stacks(also=[c.VUE_IN_JSDOM, c.SVELTE_IN_JSDOM])
def test_the_stop_gate_names_the_branch_that_was_not_rendered(project, stack):
    stack.install(project).write(stack.tests(REGRESSION + WAIVING)).add_to_path(Path(PROOF_REPLAY).parent)
    project.cli("claude", "install")
    agent = Agent(project).begin()
    agent.edit(stack.path, "days * 1", "days * 2")
    agent.use("Edit", lambda: add_markup(project, stack), file_path=str(project.root / stack.path))
    agent.run("npm test")
    assert f"{stack.path}:13" in agent.blocked(TRUE_PROOF)
    agent.append("test/fee.test.js", LATE)
    agent.run("npm test")
    assert "unverified" not in agent.allowed()


@stacks(also=[c.VUE_IN_JSDOM, c.SVELTE_IN_JSDOM])
def test_verify_finds_the_reproduction_and_challenge_the_mutant_that_no_test_notices(project, stack):
    stack.install(project).write(stack.tests(ONLY_IMPORTS)).commit_all()
    project.git("branch", "-M", "main")
    project.git("checkout", "-qb", "work")
    project.start()
    branch = stack.pick('<b v-if="days > 10">Overdue</b>', "{#if days > 10}<b>Overdue</b>{/if}")
    project.edit(stack.path, "</p>", f"</p>{branch}")
    project.write(stack.tests(ONLY_IMPORTS + LATE)).test("npm", "test")
    mutants = project.challenge("--mutate", expect=None)["mutants"]
    states = {mutant["after"]: mutant["state"] for mutant in mutants}
    assert (states["!(days > 10)"], states["days >= 10"]) == ("caught", "survived")
    project.commit_all()
    project.workspace.stop_daemon()
    done = project.cli("verify", "--base", "main", "--format", "json", "--", "npm", "test")
    assert json.loads(done.stdout)["verdict"]["proven"]


@stacks(also=[c.VUE_IN_JSDOM, c.SVELTE_IN_JSDOM])
def test_probes_in_the_source_measure_the_script_and_the_template(project, stack):
    stack.install(project).write(stack.tests(REGRESSION + LATE)).start()
    project.edit(stack.path, "days * 1;", "days > 99 ? 0 : " + stack.pick("props.", "") + "days * 2;")
    project.edit(stack.path, "color: black", "color: red")
    project.edit(stack.path, "</script>", f"const unread = {stack.pick('() => fee()', '$derived(fee())')};</script>")
    add_markup(project, stack)
    project.test("npm", "test", env={"PROOF_REPLAY_PROBES": "0"})
    project.challenge("--measure", expect=2)
    verdict = project.status()
    unread, unclicked = stack.pick(("arrow-body", "handler"), ("statement", "arrow-body"))
    assert places(verdict, "not_executed") == [(6, "arm"), (8, unread), (14, unclicked)]
    assert places(verdict, "not_measured") == []
    assert {(6, "statement"), (6, "arm"), (13, "branch"), (19, "markup")} <= set(places(verdict, "executed"))
