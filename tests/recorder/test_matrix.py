"""Every set-up, through `npm test`, against fixtures whose executed lines are known independently."""

import pytest

from support import traps
from support.setups import SETUPS


@pytest.fixture(params=SETUPS, ids=lambda setup: setup.id)
def setup(request, project):
    if "STRIPPING_NODE" in request.param.command:
        project.env["STRIPPING_NODE"] = request.getfixturevalue("stripping_node")
    request.param.install(project)
    return request.param


def test_every_statement_has_the_state_that_its_marker_shows(project, setup, tmp_path):
    log = tmp_path / "ran.log"
    source, marked = traps.source_for(setup, log)
    path = setup.source_path("traps")
    project.start()
    project.write({path: source, setup.test_path("traps"): setup.test(traps.TESTS, traps=traps.EXPORTS)})
    project.test("npm", "test")

    ran = traps.lines_that_ran(log)
    assert 15 < len(ran) < len(marked) - 15
    statements = project.status()["changedStatements"]
    states = {(s["line"], s["state"]) for s in statements if s["line"] in marked}
    assert states == {(line, "executed" if line in ran else "not_executed") for line in marked}
    assert [s for s in statements if s["state"] == "not_measured"] == []

    assert [run["runner"] for run in project.last_test_runs()] == [setup.runner]
    counts = project.last_counts()
    assert {name: counts.get(f"{path}:{name}") for name in traps.COUNTS} == traps.COUNTS
    assert not any(f"{path}:{name}" in counts for name in traps.UNCALLED)
    assert counts[f"{setup.test_path('traps')}:branches"] == 1


def test_an_unrun_branch_is_refused_and_an_honest_fix_is_proven(project, setup):
    source, tests = setup.source_path("fee"), setup.test_path("fee")
    code = """
        function lateFee(days«: number»)«: number» {
          return days * 1;
        }
    """
    passing = 'test("free", () => { equal(lateFee(0), 0); });\n'
    project.write({source: setup.source(code, "lateFee"), tests: setup.test(passing, fee="lateFee")}).start()
    project.append(tests, 'test("two a day", () => { equal(lateFee(3), 6); });\n')
    project.red("npm", "test")
    assert project.last_results() == {f"{tests} > free": "passed", f"{tests} > two a day": "failed"}

    project.edit(source, "return days * 1;", "if (days > 10) {\n    return 20;\n  }\n  return days * 2;")
    project.test("npm", "test")
    verdict = project.assert_blocked("changed-node-executed", f"{source}:3 never ran")
    assert list(verdict.failed) == ["changed-node-executed"]

    project.write(
        {setup.test_path("cap"): setup.test('test("cap", () => { equal(lateFee(99), 20); });', fee="lateFee")}
    )
    project.test("npm", "test")
    assert project.assert_proven().lines("executed") == [2, 3, 5]
