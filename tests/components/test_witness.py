"""Generated templates, each held to a run of its own: with a witness in every part, or without the recorder."""

from collections import Counter

import pytest

from support import components as c
from support.generated_components import DIALECTS, generated

pytestmark = pytest.mark.wide

SEEDS = range(8)
SEEN = """
    import { appendFileSync } from "node:fs";
    export function seen(key) {
      appendFileSync("node_modules/seen", `${key}\\n`);
    }
"""
TEST = """
import C{seed} from "../src/C{seed}.{dialect}";
test("{seed}", async () => {{
  await show(C{seed}, {{ yes: true, empty: [] }});
  for (const button of globalThis.document?.querySelectorAll(".go") ?? []) button.click();
}});
"""
STACKS = [c.VUE_IN_JSDOM, c.SVELTE_IN_JSDOM, c.VUE_ON_A_SERVER, c.SVELTE_ON_A_SERVER, c.VUE_UNDER_JEST]
STACKS += [c.VUE_UNDER_JEST_WITH_COVERAGE]


def key_of(statement):
    seed = statement["file"].removeprefix("src/C").partition(".")[0]
    return f"{seed} {statement['line']}" + ("" if statement["kind"] == "branch" else f":{statement['column']}")


def states_beside_a_witness(project, stack, run_tests):
    """Returns the statements that were not measured, once all the others are known to agree with the witness."""
    dialect = stack.dialect
    versions = {f"src/C{seed}.{dialect}": generated(dialect, seed) for seed in SEEDS}
    stack.install(project).write({f"src/Box.{dialect}": DIALECTS[dialect]["box"], "test/seen.js": SEEN})
    project.write(stack.tests("".join(TEST.format(seed=seed, dialect=dialect) for seed in SEEDS)))
    project.write({path: witnessed for path, (_, witnessed, _) in versions.items()}).run("npm", "test")
    seen = set(project.read("node_modules/seen").splitlines())
    for path in versions:
        (project.root / path).unlink()

    project.start()
    project.write({path: plain for path, (plain, _, _) in versions.items()})
    run_tests()
    statements = {key_of(own): own for own in project.status()["changedStatements"]}
    keys = {f"{seed} {key}" for seed, (_, _, own) in zip(SEEDS, versions.values(), strict=True) for key in own}
    assert keys <= statements.keys()
    states = {key: statements[key]["state"] for key in keys}
    measured = {key for key in keys if states[key] != "not_measured"}
    assert [statements[key] for key in sorted(measured) if (states[key] == "executed") != (key in seen)] == []
    counts = Counter(states.values())
    assert min(counts["executed"], counts["not_executed"]) > 100
    return [statements[key] for key in sorted(keys - measured)]


@pytest.mark.parametrize("stack", STACKS, ids=lambda stack: stack.id)
def test_states_agree_with_a_witness(project, stack):
    unmeasured = states_beside_a_witness(project, stack, lambda: project.test("npm", "test"))
    # A server has no handlers, and Jest's transformer leaves nothing of `??`.
    may_be_missing = (
        ("n++", "no && n++", "console.debug") if not stack.has_dom else ("no",) if "jest" in stack.id else ()
    )
    assert [own for own in unmeasured if own["text"] not in may_be_missing] == []


@pytest.mark.parametrize("stack", STACKS[:4], ids=lambda stack: stack.id)
def test_so_they_do_by_probes_in_the_source(project, stack):
    def measure():
        project.test("npm", "test", env={"PROOF_REPLAY_PROBES": "0"})
        project.challenge("--measure", expect=2)

    assert states_beside_a_witness(project, stack, measure) == []


@pytest.mark.parametrize("stack", [c.VUE_IN_JSDOM, c.SVELTE_IN_JSDOM], ids=lambda stack: stack.id)
def test_the_page_and_the_users_coverage_report_stay_as_they_are(project, stack):
    dialect = stack.dialect
    stack.install(project).start()
    files = {f"src/C{seed}.{dialect}": generated(dialect, seed)[0] for seed in SEEDS[:2]}
    # Vite loads a script with JSX as a module of its own.
    files[stack.path] = stack.pick(c.VUE.replace('"ts"', '"tsx"').replace("* 1", "> 9 ? 1 : 2"), c.SVELTE)
    tests = "".join(TEST.format(seed=seed, dialect=dialect) for seed in SEEDS[:2])
    page = 'test("page", async () => { await show(Fee, { days: 1 }); expect(document.body).toMatchSnapshot(); });'
    project.write(files | {f"src/Box.{dialect}": DIALECTS[dialect]["box"]} | stack.tests(tests + page))
    command = ("vitest", "run", "--coverage", "--coverage.reporter=json")
    project.run(*command, "--update")
    bare = project.read("coverage/coverage-final.json")
    project.test(*command)
    assert project.read("coverage/coverage-final.json") == bare
    assert {own["state"] for own in project.status()["changedStatements"]} == {"executed", "not_executed"}
