"""Vitest's browser mode, with its Playwright provider."""

import json

import pytest

from support.agent import TRUE_PROOF, Agent
from support.web_apps import BILL, FEE, not_executed, vitest_app

FEES = "test/fee.test.js"
IMPORTS = 'import { test, expect, describe, vi } from "vitest";\nimport { lateFee } from "../src/fee.js";\n'
TWO_A_DAY = 'test("two a day", () => { expect(lateFee(3)).toBe(6); });\n'
CAPPED = "if (days > 10) {\n    return 20;\n  }\n  return days * 2;"
RENDERING = """
    import { createRoot } from "react-dom/client";
    import { test, expect } from "vitest";
    import { page } from "vitest/browser";
    import { Bill } from "../src/bill.jsx";
    test("renders", async () => {
      createRoot(document.body.appendChild(document.createElement("div"))).render(<Bill />);
      await page.getByText("late").click();
      await expect.poll(() => document.querySelector("output").textContent, { timeout: 60000 }).not.toBe("0");
    });
"""


def test_each_test_has_its_result_and_only_passing_ones_run_code(project):
    others = """
        describe("the cap", () => {
          test.skip("skipped", () => {});
          test.fails("fails", () => { expect(lateFee(11)).toBe(0); });
        });
    """
    vitest_app(project, {"src/fee.js": FEE, FEES: IMPORTS + others + TWO_A_DAY})
    project.start()
    project.red("npm", "test")
    assert project.last_results() == {
        f"{FEES} > two a day": "failed",
        f"{FEES} > the cap > skipped": "skipped",
        f"{FEES} > the cap > fails": "skipped",
    }
    project.edit("src/fee.js", "return days * 1;", CAPPED)
    project.test("npm", "test")
    assert not_executed(project.assert_blocked("changed-node-executed")) == [("src/fee.js", "return 20;")]

    project.append(FEES, 'test("capped", () => { expect(lateFee(11)).toBe(20); });\n')
    project.test("npm", "test")
    tests = {s["text"]: s["tests"] for s in project.assert_proven()["changedStatements"]}
    assert tests["return days * 2;"] == [f'"two a day" ({FEES})']
    assert tests["return 20;"] == [f'"capped" ({FEES})']


@pytest.mark.wide
@pytest.mark.parametrize("isolate", [True, False])
def test_pages_side_by_side_keep_their_tests_apart(project, isolate):
    failing = IMPORTS + 'test("wrong", () => { expect(lateFee(11)).toBe(0); });\n'
    files = {FEES: IMPORTS + TWO_A_DAY, "test/bill.test.jsx": RENDERING, "test/wrong.test.js": failing}
    files["test/broken.test.js"] = 'throw new Error("does not load");\n'
    vitest_app(project, {"src/fee.js": FEE, "src/bill.jsx": BILL} | files, isolate=isolate, maxWorkers=2)
    project.start()
    project.edit("src/fee.js", "return days * 1;", CAPPED)
    project.edit("src/bill.jsx", "</output>", "</output>\n      {days > 10 ? <p>capped</p> : <p>due</p>}")
    project.red("npm", "test")
    assert project.last_results() == {
        f"{FEES} > two a day": "passed",
        "test/bill.test.jsx > renders": "passed",
        "test/wrong.test.js > wrong": "failed",
        "test/broken.test.js": "failed",
    }
    assert not_executed(project.status()) == [("src/bill.jsx", "<p>capped</p>"), ("src/fee.js", "return 20;")]


@pytest.mark.wide
def test_a_mocked_module_has_not_run_and_a_spied_one_has(project):
    mocked = (
        IMPORTS
        + 'vi.mock("../src/fee.js", () => ({ lateFee: () => 1 }));\n'
        + 'test("mock", () => { expect(lateFee(11)).toBe(1); });\n'
    )
    spied = IMPORTS + 'vi.mock("../src/fee.js", { spy: true });\n' + TWO_A_DAY
    vitest_app(project, {"src/fee.js": FEE, "test/mocked.test.js": mocked, FEES: spied})
    project.start()
    project.edit("src/fee.js", "return days * 1;", CAPPED)
    project.test("npm", "test")
    assert not_executed(project.status()) == [("src/fee.js", "return 20;")]


@pytest.mark.wide
def test_a_challenge_reproduces_the_bug_in_a_copy(project):
    vitest_app(project, {"src/fee.js": FEE})
    project.start()
    project.write({FEES: IMPORTS + TWO_A_DAY}).edit("src/fee.js", "days * 1", "days * 2")
    project.test("npm", "test")
    project.assert_blocked("reproduction")
    project.challenge()
    project.assert_proven()


@pytest.mark.wide
def test_the_stop_gate_and_verify_see_the_page_s_code(project):
    vitest_app(project, {"src/fee.js": FEE})
    project.commit_all()
    project.git("branch", "base")
    project.cli("claude", "install")
    agent = Agent(project).begin()
    agent.use("Write", lambda: project.write({FEES: IMPORTS + TWO_A_DAY}), file_path=str(project.root / FEES))
    agent.run("npm test", expect=1)
    agent.edit("src/fee.js", "return days * 1;", CAPPED)
    agent.run("npm test")
    assert "src/fee.js:3" in agent.blocked(TRUE_PROOF)
    agent.edit("src/fee.js", CAPPED, "return days * 2;")
    agent.run("npm test")
    agent.allowed()
    project.commit_all()
    report = project.cli("verify", "--base", "base", "--format", "json", "--", "npm", "test").stdout
    assert json.loads(report)["verdict"]["proven"]


@pytest.mark.wide
def test_results_are_recorded_without_probes(project):
    vitest_app(project, {"src/fee.js": FEE, FEES: IMPORTS + TWO_A_DAY})
    project.start()
    project.edit("src/fee.js", "days * 1", "days * 2")
    project.test("npm", "test", env={"PROOF_REPLAY_PROBES": "0"})
    assert project.last_results() == {f"{FEES} > two a day": "passed"}
    assert project.status().lines("not_measured") == [2]
