"""A mutant's runner starts during the trial before it. That must never make a mutant count as caught."""

import os
from itertools import pairwise

import pytest

from support.marks import wide
from support.runner_project import PASSING, RunnerProject
from support.setups import setup_named

pytestmark = pytest.mark.skipif(os.cpu_count() == 1, reason="with one core, no runner starts early")

FS = 'const fs = process.getBuiltinModule("node:fs");'
# It tells one mutant of three from the real code.
WEAK = 'test("runs", () => { equal(typeof lateFee(3), "number"); });'
STATES = {"revert": "survived", "operator": "survived", "return-value": "caught"}


def changed(project, setup, tests, files=()):
    setup = setup_named(setup)
    setup.install(project)
    fee = RunnerProject(project.write(dict(files)), setup).start(PASSING)
    project.edit(fee.source, "days * 1", "days + days")
    fee.write_tests(tests, "rate").green()
    return fee


def mutant_trials(project):
    return [event for event in project.events() if event.data.get("summary", "").startswith("mutant")]


def states(found):
    return {mutant["operator"]: mutant["state"] for mutant in found["mutants"]}


@pytest.mark.parametrize("setup", ["commonjs", *wide("vitest4-forks", "jest30-babel", "mocha10", "ava6")])
def test_the_tests_of_two_trials_never_run_at_once_and_a_flaky_one_catches_nothing(project, setup, tmp_path):
    log, seen = tmp_path / "log", tmp_path / "seen"
    tests = f"""
        {FS}
        fs.appendFileSync("{log}", `in ${{process.pid}}\\n`);
        test("takes a while", () => {{
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
          fs.appendFileSync("{log}", `out ${{process.pid}}\\n`);
        }});
        {WEAK}
        test("flakes", () => {{
          if (lateFee(3) === 0 && !fs.existsSync("{seen}")) throw (fs.writeFileSync("{seen}", ""), new Error("once"));
        }});
    """
    changed(project, setup, tests)
    found = project.challenge("--mutate", expect=2)
    assert states(found) == STATES
    assert [name.split('"')[1] for name in found["flakyTests"]] == ["flakes"]
    lines = [line.split() for line in log.read_text().splitlines()]
    assert all(before == ["in", pid] for before, (word, pid) in pairwise(lines) if word == "out")
    # None had to be repeated alone.
    assert len(mutant_trials(project)) == 5


@pytest.mark.wide
def test_runners_that_cannot_start_side_by_side_catch_nothing_by_that(project, tmp_path):
    (tmp_path / "runners").mkdir()
    config = f"""
        {FS}
        const isAlive = (pid) => fs.existsSync(`/proc/${{pid}}/cwd`);
        fs.writeFileSync(`{tmp_path}/runners/${{process.pid}}`, "");
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
        globalThis.isCrowded = fs.readdirSync("{tmp_path}/runners").filter(isAlive).length > 1;
        module.exports = {{}};
    """
    alone = 'test("is alone", () => { equal(globalThis.isCrowded, false); });'
    changed(project, "mocha10", alone + WEAK, {".mocharc.cjs": config})
    found = project.challenge("--mutate", expect=2)
    assert (states(found), found["flakyTests"]) == (STATES, [])
    assert len(mutant_trials(project)) > 4


@pytest.mark.wide
def test_a_run_that_breaks_off_once_catches_nothing(project, tmp_path):
    once = f"""
        {FS}
        test("crashes", () => {{
          if (lateFee(3) !== 0 || fs.existsSync("{tmp_path}/seen")) return;
          fs.writeFileSync("{tmp_path}/seen", "");
          process.kill(process.pid, "SIGKILL");
        }});
    """
    changed(project, "mocha10", WEAK + once)
    # A command of two steps cannot be cut down, so each trial runs alone.
    assert states(project.challenge("--mutate", "--", "sh", "-c", "true && npm test", expect=2)) == STATES
