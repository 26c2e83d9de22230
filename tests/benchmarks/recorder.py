"""A recorded test command beside the bare one. The recorded time is the whole of `proof-replay test`."""

from dataclasses import replace

from benchmarks import suites
from benchmarks.timing import SCALE, medians, report, scratch_project
from support.setups import setup_named

ROUNDS = 3 if SCALE == 1 else 1


def compare(name, setup_id, target, change=suites.change_one_file, **size):
    setup = setup_named(setup_id)
    # A slow test is a figure to report, and no failure.
    setup = replace(setup, command=setup.command.replace("mocha ", "mocha --timeout 0 "))
    with scratch_project() as project:
        suites.write_suite(project, setup, **{"test_files": 16, "loading_changed": 4} | size)
        project.start()
        change(project, setup)
        bare, recorded = medians(ROUNDS, lambda: project.run("npm", "test"), lambda: project.test("npm", "test"))
        assert project.status().lines("executed"), "the recorder saw nothing"
        report(name, bare, recorded, recorded / bare, target, "x")


def node_test():
    compare("node:test, 16 files", "commonjs", 1.3, rows=9000)
    compare("node:test with tsx, 16 files", "tsx", 1.3, rows=4000)
    compare("node:test, 90 files that do next to nothing", "commonjs", 1.3, test_files=90, rows=10)


def vitest():
    compare("Vitest 4, 16 files", "vitest4-forks", 1.25, rows=4000)


def mocha():
    compare("Mocha with tsx, 16 files", "mocha11-tsx", 1.25, rows=18000)


def ava():
    compare("AVA, 16 files", "ava6", 1.25, rows=12000)


def jest():
    for name, setup_id in (("ts-jest 29", "jest29-ts-jest"), ("Jest 30 with Babel", "jest30-babel")):
        compare(f"{name}, 4 of 32 files load the change", setup_id, 1.5, test_files=32, rows=4000)
        compare(f"{name}, all 32 load it", setup_id, 2, test_files=32, rows=4000, loading_changed=32)


def large_change():
    compare("Vitest 4, a change of 2,000 lines", "vitest4-forks", 2, suites.add_2000_lines, rows=4000)


def hot_loop():
    compare("Mocha, a hot loop over records", "mocha11-tsx", 2, suites.add_record_loop, rows=10, loading_changed=16)
    compare(
        "Mocha, a hot loop of arithmetic", "mocha11-tsx", 2, suites.add_arithmetic_loop, rows=10, loading_changed=16
    )


def plain_node():
    with scratch_project() as project:
        project.write({"script.js": ""})
        project.cli("claude", "install")
        preload = f"{project.env['HOME']}/.local/share/proof-replay/agent-shell.cjs"
        with_preload = {"NODE_OPTIONS": f'--require "{preload}"'}
        bare, loaded = medians(
            100, lambda: project.run("node", "script.js"), lambda: project.run("node", "script.js", env=with_preload)
        )
        report("a Node process that is no test", bare, loaded, (loaded - bare) * 1000, 5, " ms")
