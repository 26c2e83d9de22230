"""A whole `challenge` beside one bare run of its command, and a mutant beside one of the test file that covers it."""

import time
from itertools import count

from benchmarks import suites
from benchmarks.timing import SCALE, medians, report, scratch_project
from support.setups import setup_named

ROUNDS = 3 if SCALE == 1 else 1


def compare(name, setup_id, rows):
    setup = setup_named(setup_id)
    with scratch_project() as project:
        suites.write_suite(project, setup, test_files=16, rows=rows, loading_changed=1)
        source, tests = setup.source_path("module0"), setup.test_path("file0")
        project.start()
        guards = "if (count < 0 || count * 2 === 1) return null;\n  if (count === 1) return true;"
        project.edit(source, "let rows = JSON", f"{guards}\n  let rows = JSON")
        project.append(tests, 'test("refuses", () => { equal(run0(-1), null); equal(run0(1), true); });\n')
        serial = count()

        def edit_and_test():
            """Results are kept by content, so each round needs new content."""
            project.write({"serial.json": str(next(serial))}).test("npm", "test")

        bare, _, measured = medians(ROUNDS, lambda: project.run("npm", "test"), edit_and_test, project.challenge)
        report(f"{name}: challenge, steps 1 and 2", bare, measured, measured / bare, 2.5, "x")
        (covering,) = medians(ROUNDS, lambda: project.run("npm", "test", "--", tests))
        start = time.perf_counter()
        mutants = project.challenge("--mutate", expect=None)["mutants"]
        each = (time.perf_counter() - start) / len(mutants)
        caught = sum(mutant["state"] == "caught" for mutant in mutants)
        report(f"{name}: a mutant, {caught} of {len(mutants)} caught", covering, each, each / covering, 1.2, "x")


def challenge():
    compare("node:test", "commonjs", 9000)
    compare("Vitest 4", "vitest4-forks", 4000)
    compare("Jest 30", "jest30-babel", 4000)
